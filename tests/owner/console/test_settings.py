"""Settings: mail, the weekly digest, synonyms, private tags and the model."""

import stat

from counterhand.settings.loading import load_settings
from tests.database_servers import free_port
from tests.driving import snapshot_bytes
from tests.exports import product, shopify
from tests.ingest.sources.shopify.order_exports import export, order
from tests.owner.ask.driving import ModelServer


def test_from_nothing_to_a_mailed_digest(console, shop, mail):
    owner = console()
    owner.drop(shop.file(export(order(1)), "orders.csv"))
    owner.page.fill("[name=name]", "Paws")
    owner.run_import()
    owner.menu("Home")
    owner.click("Get this page by mail each week")
    owner.click("Save and send last week's now", owner.form("Your weekly mail", email="me@paws.example"))
    assert "Nothing can be sent until" in owner.text

    def sent_a_test(port):
        owner.menu("Settings")
        form = owner.form("Sending mail", sender="shop@paws.example", host=f"127.0.0.1:{port}")
        form.locator("[name=security]").select_option("none")
        owner.click("Save and send a test", form)
        return owner.finish()

    assert "The test message was not sent" in sent_a_test(free_port())
    assert "The test message is sent" in sent_a_test(mail.port)
    owner.click("Back to Settings")
    owner.check_looks()
    owner.click("Save and send last week's now")
    assert "is sent to me@paws.example" in owner.finish()
    assert mail.recipients == ["me@paws.example"] * 2
    assert mail.received[1]["Subject"].startswith("Paws: how it went")


def test_a_password_is_in_no_page_and_goes_to_no_other_server(console, shop):
    owner = console()

    def saved(**fields):
        owner.go("/settings")
        with owner.page.expect_navigation():
            owner.form("Sending mail", **fields).get_by_role("button", name="Save", exact=True).click()
        assert "canary" not in owner.page.content()
        return load_settings(shop.home).mail

    saved(sender="me@paws.example", host="smtp.paws.example")
    (file := shop.home / "counterhand.toml").chmod(0o644)
    saved(username="me", password="canary")
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert saved(port=2525).password.get_secret_value() == "canary"
    assert saved(host="smtp.other.example").host == "smtp.paws.example"
    assert "Fill in the password" in owner.text
    assert owner.page.input_value("[name=host]") == "smtp.other.example"


def test_synonyms_private_tags_and_the_model(console, shop):
    listed = shopify(
        product("Wool Jumper", type="Knitwear", tags="warm, Dropship", barcode="4006381333931"),
        product("Cap", type="Hats", tags="supplier:acme"),
    )
    owner = console()
    owner.drop(shop.file(listed))
    owner.run_import()

    def found(query):
        owner.go(f"/storefront?query={query}")
        return owner.column("Product")

    def saved(form, **fields):
        owner.menu("Settings")
        owner.click("Save", owner.form(form, **fields))
        return owner.finish()

    assert found("gansey") == []
    assert "is not a group" in saved("Words that mean the same", synonyms="gansey")
    assert "Saved" in saved("Words that mean the same", synonyms="gansey = jumper\n\ncap, hat")
    assert found("gansey") == found("dropship") == ["Wool Jumper"]
    owner.click("Wool Jumper")
    assert "Barcodes 4006381333931" in owner.text
    owner.check_looks()
    owner.click("Keep the tag Dropship out of search")
    assert "taken off 1 product" in owner.finish()
    saved("Private tags", private_tags="Dropship\nsupplier:*")
    for _ in ("at once", "after an import"):
        assert (found("dropship"), found("acme"), found("warm")) == ([], [], ["Wool Jumper"])
        assert b"acme" not in snapshot_bytes(shop.home)
        owner.drop(shop.file(listed))
        owner.run_import()

    owner.go("/storefront?category=Hats")
    owner.page.fill("[name=query]", "cap")
    owner.click("Search")
    assert "Category: Hats" in owner.text
    with ModelServer() as model:
        assert "Ready" in saved("The model for Ask", base_url=model.url)
        assert "Not downloaded" in saved("The model for Ask", name="another")
