"""Names the user's columns where they stand beside noc's own."""

from collections.abc import Collection, Sequence

from noc_core.reading.fields import plain_name

PREFIX = "input_"


def output_names(columns: Sequence[str], own: Collection[str]) -> dict[str, str]:
    """A column keeps its name unless noc uses it. Case is ignored, as spreadsheets ignore it."""
    taken = {*own, *map(plain_name, columns)}
    names = {}
    for column in dict.fromkeys(columns):
        name = column
        if plain_name(column) in own:
            while plain_name(name) in taken:
                name = PREFIX + name
            taken.add(plain_name(name))
        names[column] = name
    return names
