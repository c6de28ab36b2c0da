"""The fixtures of format 1 hold the shop's work alone."""

from tests.formats.shop_work import fill_database, fill_store

__all__ = ["fill_database", "fill_store"]
