"""A user of `read_baskets` who knows the truth, and gives only the answers that are offered."""

import io

import basketlib as bl


def read(data, **options):
    data = data.encode() if isinstance(data, str) else data
    return bl.read_baskets(io.BytesIO(data) if isinstance(data, bytes) else data, **options)


def answers(error, truth, given):
    """The offers that are true. `truth` has each option's right value, or a tuple of several."""
    chosen = {}
    for option in error.options:
        name, offered = option.name, option.values
        if name == "exclude":  # Columns may be offered together or one at a time.
            named = {c for v in offered for c in (v if isinstance(v, list | tuple) else [v])}
            named |= {*given.get(name, []), *chosen.get(name, [])}
            if columns := [c for c in truth.get(name, []) if c in named or ... in named]:
                chosen[name] = columns
        elif name in truth:
            right = truth[name] if isinstance(truth[name], tuple) else [truth[name]]
            if fitting := [value for value in right if value in offered or ... in offered]:
                chosen.setdefault(name, fitting[0])
    if "separator" in chosen:  # The other offers are for the file as it was split before.
        return {"separator": chosen["separator"]}
    if "layout" not in given and chosen.get("layout", "long") != "long":
        # Columns that are offered beside such a layout are the other choice, a line for each item.
        return {name: chosen[name] for name in ("layout", "header", "exclude") if name in chosen}
    return chosen


def follow(data, truth, **given):
    """Answer up to four questions. The last error is raised if it offers nothing new and true."""
    for _ in range(4):
        try:
            return read(data, **given)
        except bl.BasketError as error:
            more = given | answers(error, truth, given)
            if more == given:
                error.add_note(f"Given so far: {given}")
                raise
            given = more
    return read(data, **given)
