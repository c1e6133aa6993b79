"""A whole script, from process start to a table of rules: `python script.py FILE_OF_LISTS`."""

import subprocess
import sys
from functools import partial

from timing import header, race, row

READ = "import sys; lists = [[a.strip() for a in line.split(',')] for line in open(sys.argv[1])]"
SCRIPTS = {
    "basketlib": """
import basketlib as bl
table = bl.association_rules(bl.Baskets.from_lists(lists), 0.003, 0.2).to_frame()""",
    "mlxtend": """
import pandas as pd
from mlxtend.frequent_patterns import association_rules, fpgrowth
from mlxtend.preprocessing import TransactionEncoder
encoder = TransactionEncoder()
ticks = pd.DataFrame(encoder.fit_transform(lists), columns=encoder.columns_)
table = association_rules(fpgrowth(ticks, 0.003, use_colnames=True), min_threshold=0.2)
table = table[table["consequents"].map(len) == 1]""",
    "pyfim and pandas": """
import fim, pandas as pd
table = pd.DataFrame(fim.fpgrowth(lists, "r", 0.3, 20, 2, report="acl", mode="o"))""",
}


def run(script: str) -> str:
    program = f"{READ}{script}\nprint(len(table), end='')"
    return subprocess.check_output([sys.executable, "-c", program, sys.argv[1]], text=True)


if __name__ == "__main__":
    header("Whole script", "Rules", "ms", "Times basketlib's")
    ms = race({name: partial(run, script) for name, script in SCRIPTS.items()}, 5)
    for name, taken in ms.items():
        row(name, run(SCRIPTS[name]), taken, f"{taken / ms['basketlib']:.2f}")
