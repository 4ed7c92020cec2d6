"""Pack noc, its compiled extension and its dependencies for nodes that lack them.

The nodes need only a Python of the same minor version, on the same kind of system as this machine.
"""

import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import click

ROOT = Path(__file__).resolve().parent.parent
LAUNCHER = """#!/bin/sh
PYTHONPATH=$(cd "$(dirname "$0")/../packages" && pwd) exec {python} -s "$@"
"""


@click.command(help=__doc__)
@click.argument("archive", type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "--python", default="python{}.{}".format(*sys.version_info), help="The interpreter on the nodes."
)
def main(archive: Path, python: str) -> None:
    if not archive.name.endswith(".tar.gz"):
        raise click.BadParameter("Hadoop unpacks by suffix, so the name must end in .tar.gz.")
    pip = [sys.executable, "-m", "pip"]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "environment")
        # The versions that the driver has, so that tasks compute the same numbers.
        versions = Path(scratch, "versions.txt")
        installed = subprocess.check_output([*pip, "list", "--format=freeze", "--exclude=noc"])
        versions.write_bytes(installed)
        install = ["install", "--quiet", f"--constraint={versions}", f"--target={folder / 'packages'}"]
        if subprocess.run([*pip, *install, str(ROOT)]).returncode:
            raise click.ClickException("pip could not install the package; its message is above.")
        launcher = folder / "bin" / "python"
        launcher.parent.mkdir()
        launcher.write_text(LAUNCHER.format(python=python))
        launcher.chmod(0o755)
        archive.parent.mkdir(parents=True, exist_ok=True)
        with tarfile.open(archive, "w:gz", compresslevel=1) as packed:
            packed.add(folder, ".")
    click.echo(f"Wrote {archive} ({archive.stat().st_size >> 20} MB). The nodes need {python}.")


if __name__ == "__main__":
    main()
