"""A multi-tenant subscription service on FastAPI and SQLAlchemy. README.md says how to run it."""
