import json

import pytest

from gpucomb.storage.settings import Settings


def store(home, text):
    home.mkdir()
    (home / "settings.json").write_text(text)


def test_two_windows_keep_each_other_s_settings():
    first, second = Settings(pytest.fail), Settings(pytest.fail)
    first.change(theme="flat")
    second.change(width=900)
    assert Settings(pytest.fail)["theme"] == "flat"
    assert Settings(pytest.fail)["width"] == 900


@pytest.mark.parametrize("text", ["", "{", "[]"])
def test_damaged_settings_are_set_aside_with_a_message(home, text):
    store(home, text)
    warnings = []
    assert Settings(warnings.append)["theme"] == "neon"
    (kept,) = home.iterdir()
    assert kept.read_text() == text
    assert kept.name in warnings[0]


@pytest.mark.parametrize(
    "later", [{"version": 1, "theme": "velvet"}, {"version": 2, "theme": {"name": "velvet"}}]
)
def test_a_later_release_s_settings_are_kept_and_not_called_damaged(home, later):
    stored = later | {"grid": "square", "sound": True}
    store(home, json.dumps(stored))
    warnings = []
    settings = Settings(warnings.append)
    assert settings["theme"] == "neon"
    assert settings["grid"] == "square"
    settings.change(width=900)
    assert json.loads((home / "settings.json").read_text()) == stored | {"width": 900}
    (warning,) = warnings
    assert "velvet" in warning
    assert "damaged" not in warning

    settings.change(theme="neon")
    assert Settings(pytest.fail)["theme"] == "neon"


def test_an_unusable_value_takes_its_default_and_costs_no_other_setting(home):
    store(home, '{"theme": [], "width": -1, "unsure_marks": 0, "grid": "square"}')
    warnings = []
    settings = Settings(warnings.append)
    names = "theme", "width", "unsure_marks", "grid"
    assert [settings[name] for name in names] == ["neon", 1280, True, "square"]
    assert "width = -1" in warnings[0]
    settings.change(unsure_marks=False)
    assert settings["unsure_marks"] is False
