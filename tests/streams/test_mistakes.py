from dataclasses import dataclass

import pytest
from pydantic import BaseModel

from postroom import Aggregate, ConfigurationError, open_store


async def test_no_field_of_a_dataclass_or_a_model_may_hide_a_member_of_aggregate(folder_url):
    @dataclass
    class Lamp(Aggregate):
        emit: bool = False

    with pytest.warns(UserWarning, match="shadows"):

        class Release(BaseModel, Aggregate):
            version: int = 0

    async with open_store(folder_url) as store:
        for kind, name in (Lamp, "emit"), (Release, "version"):
            with pytest.raises(ConfigurationError, match=f"hides Aggregate.{name}"):
                await store.load(kind, "a")
