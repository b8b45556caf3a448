"""A theme that holds a few translations, so that a test does not depend on the wording of those we ship."""

from tests.languages.po import write_po


def theme_with(folder, files):
    """`files` has each PO file's translations, by its path under `locales`."""
    for name, texts in files.items():
        write_po(folder / "locales" / name, texts)
    return folder
