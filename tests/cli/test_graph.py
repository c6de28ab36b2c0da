from xml.etree.ElementTree import fromstring

APP = "tests.support.apps.mill:app"


def test_without_a_database_none_is_made(postroom, tmp_path):
    result = postroom("graph", APP)
    assert result.text.startswith("flowchart TD\n") and "mill.Grind" in result.text
    assert "no database" in result.err
    assert "no database" in postroom("graph", APP, "--db", "sqlite:///typo.db").refusal
    assert not list(tmp_path.iterdir())


def test_the_default_database_is_read_unless_declined(postroom):
    assert postroom("send", APP, "mill.Grind", '{"sacks": 1}').code == 0
    assert "1 waiting" in fromstring(postroom("graph", APP, "--format", "svg").text).itertext()
    assert "waiting" not in postroom("graph", APP, "--no-db").text
