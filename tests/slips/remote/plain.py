"""A web service that takes part in slips with the standard library alone. It prints its port."""

import json
from http.server import BaseHTTPRequestHandler, HTTPServer


class Labels(BaseHTTPRequestHandler):
    def do_POST(self):
        event = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        document = event["data"]["document"]
        document["marks"].append("-http" if event["type"] == "postroom.undo" else "http")
        body = json.dumps({"document": document}).encode()
        self.send_response(404 if self.path == "/missing" else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


if __name__ == "__main__":
    server = HTTPServer(("127.0.0.1", 0), Labels)
    print(server.server_port, flush=True)
    server.serve_forever()
