import os
import resource
import subprocess

from tests.driving import COMMAND, run
from tests.exports import product, shopify
from tests.ingest.sources.shopify.order_exports import export, order

MINE = '# Mine\n[shop]\nname = "First"\ntimezone = "Europe/Paris"\n\n[mail]\nhost = "smtp.shop.example"\n'


def settings_file(shop):
    shop.home.mkdir()
    (file := shop.home / "counterhand.toml").write_text(MINE)
    return file


def test_only_what_is_given_changes(shop):
    file = settings_file(shop)
    assert "--force" in run("init", "--name", "Second").stderr
    assert run("init", "--url", "https://shop.example").returncode == 0
    assert run("init", "--force", "--name", "Second").returncode == 0
    assert file.read_text().replace('url = "https://shop.example"\n', "") == MINE.replace("First", "Second")


def test_a_failed_write_leaves_the_file_whole(shop):
    file = settings_file(shop)
    done = subprocess.run(
        [*COMMAND, "init", "--force", "--name", "Second"],
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert done.returncode == 1
    assert file.read_text() == MINE
    assert list(shop.home.iterdir()) == [file]


def test_an_import_names_the_flags_that_would_add_to_it(shop):
    assert (
        "init --url"
        in run("import", "products", shop.file(shopify(product("Mug"))), "--currency", "USD").stdout
    )
    said = run("import", "orders", shop.file(export(order(1)))).stdout
    assert "import products" in said
    assert "--transactions" in said
    assert "--allow-cloud" in run("serve", "orders", "--demo-only", input="").stderr
