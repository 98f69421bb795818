import re
from pathlib import Path

import pytest
from pydantic import SecretStr

from counterhand.core.errors import CounterhandError
from counterhand.settings.fields import RedactedText, Section, is_secret
from counterhand.settings.home import find_home
from counterhand.settings.loading import every_setting, load_settings
from counterhand.settings.writing import write_settings


def test_an_empty_home_has_the_defaults(tmp_path):
    settings = load_settings(tmp_path / "absent")
    assert settings.shop.timezone == "UTC"
    assert settings.shop.currency == ""
    assert settings.catalog.low_stock_threshold == 3


def test_a_variable_overrides_one_key_of_the_file(tmp_path, monkeypatch):
    write_settings(tmp_path, {"name": 'Zoë "Z" \\ Co\n[limits]', "currency": "eur"})
    monkeypatch.setenv("COUNTERHAND_SHOP__CURRENCY", "GBP")
    shop = load_settings(tmp_path).shop
    assert (shop.name, shop.currency) == ('Zoë "Z" \\ Co\n[limits]', "GBP")


def test_every_commented_line_is_valid_once_uncommented(tmp_path):
    path = write_settings(tmp_path, {})
    path.write_text(re.sub(r"(?m)^# (\w+ = )", r"\1", path.read_text()))
    settings = load_settings(tmp_path)
    assert settings.shop.currency == "USD"
    assert settings.orders.same_products == {"Speckled Mug | handmade stoneware": "Speckled Mug"}


def test_settings_are_read_as_people_type_them(tmp_path):
    text = '[Shop]\r\nTimezone = "europe/paris"\r\nlanguage = "fr-CA"\r\n'
    (tmp_path / "counterhand.toml").write_text(text, "utf-8-sig")
    shop = load_settings(tmp_path).shop
    assert (shop.timezone, shop.language) == ("Europe/Paris", "fr")


def test_an_unknown_setting_is_named(tmp_path, caplog, monkeypatch):
    monkeypatch.setenv("COUNTERHAND_ALERTS_DATABASE_URL", "canary")
    (tmp_path / "counterhand.toml").write_text('currency = "USD"\n[shop]\ncurency = "USD"\n')
    load_settings(tmp_path)
    assert "currency stands under no [section]. It is ignored" in caplog.text
    assert caplog.text.count("COUNTERHAND_ALERTS_DATABASE_URL is not a setting") == 1
    assert "HOME" not in caplog.text
    assert "shop.curency is not a setting" in caplog.text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[shop\n", "not valid TOML"),
        ('[shop]\ntimezone = "Mars/Olympus"', "shop.timezone"),
        ('[shop]\nurl = "shop.example"', "shop.url"),
        ("[limits]\ncalls_per_minute = -1", "limits.calls_per_minute"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, text, cause):
    (tmp_path / "counterhand.toml").write_text(text)
    with pytest.raises(CounterhandError, match=cause):
        load_settings(tmp_path)


def test_the_home_is_never_the_working_directory(tmp_path, monkeypatch):
    assert find_home(tmp_path / "given") == tmp_path / "given"
    assert find_home() == tmp_path / "home"
    monkeypatch.setenv("COUNTERHAND_HOME", "")
    assert find_home().name == "counterhand"
    assert find_home().parent != Path.cwd()


def test_every_setting_is_in_the_manual():
    manual = (Path(__file__).parents[2] / "docs" / "settings.md").read_text("utf-8")
    assert set(re.findall(r"(?m)^\| `(\w+\.\w+)`", manual)) == {f"{s}.{key}" for s, key, _ in every_setting()}


def test_a_new_setting_is_secret_by_its_type():
    class New(Section):
        token: SecretStr | None = None
        keys: tuple[SecretStr, ...] = ()
        address: RedactedText = ""
        colour: str = ""

    assert [name for name, field in New.model_fields.items() if not is_secret(field)] == ["colour"]


def test_a_setting_that_was_removed_stops_nothing(tmp_path, caplog):
    (tmp_path / "counterhand.toml").write_text('[model]\nfree_plans = true\nname = "mine"\n')
    assert load_settings(tmp_path).model.name == "mine"
    assert "model.free_plans is not a setting" in caplog.text
