import re
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from commands.cli import COMMANDS, main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MANUAL = "\n".join(page.read_text() for page in PAGES)


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_option_and_setting_is_documented(name):
    command = main.get_command(click.Context(main), name)
    assert f"floodreel {name}" in MANUAL
    for each in (command, *getattr(command, "commands", {}).values()):
        for option in each.params:
            if isinstance(option, click.Option):
                assert any(flag in MANUAL for flag in option.opts), option.opts
                assert (option.envvar or "") in MANUAL


def test_the_list_of_commands_cuts_no_summary_short():
    assert not re.findall(
        r".*\.\.\.$", CliRunner().invoke(main, ["--help"]).output.split("Commands:")[1], re.M
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
