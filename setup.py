"""For scrapyd-deploy, which would otherwise write a setup.py that leaves out the data files."""

import compileall
from py_compile import PycInvalidationMode

from setuptools import setup
from setuptools.command.install_lib import install_lib


class InstallCompiled(install_lib):
    """Gives an egg bytecode beside each source, or else each job would compile the package anew.

    Python ignores `__pycache__` in an egg. Another version of it falls back on the sources.
    """

    def byte_compile(self, files: list[str]) -> None:
        if "bdist_egg" in self.distribution.commands:
            folder, checked = self.install_dir, PycInvalidationMode.CHECKED_HASH
            compileall.compile_dir(
                folder, quiet=1, legacy=True, stripdir=folder, invalidation_mode=checked
            )


setup(cmdclass={"install_lib": InstallCompiled})
