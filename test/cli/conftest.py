import pytest

from pear_blossom_perception.cli.main import main


@pytest.fixture
def cli(capsys):
    """Runs `pear-blossom`, and gives its exit status, output and errors."""
    return lambda *arguments: (main(list(map(str, arguments))), *capsys.readouterr())
