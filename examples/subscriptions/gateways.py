"""Stand-ins that only print. Put your own clients here: each must drop a call whose key it has seen."""


class TooManyRequests(Exception):
    def __init__(self, retry_after: float) -> None:
        self.retry_after = retry_after


class PaymentProvider:
    async def charge(self, customer: str, cents: int, *, key: str) -> None:
        """Begin a charge. Webhooks that name the key tell how it goes."""
        print(f"Charge {key}: {cents} cents", flush=True)

    async def status(self, key: str) -> str:
        return "paid"

    async def refund(self, charge: str, *, key: str) -> None:
        print(f"Refund {charge}", flush=True)


class Mailer:
    async def send(self, mails: dict[str, tuple[str, str]]) -> None:
        """Send each address its text. The dict's keys are the idempotency keys."""
        print(f"Mail {list(mails.values())}", flush=True)
