"""The marker for each exercise. Spoilers: the worked solutions are in the lessons."""

from exercises import cases, special
from exercises.marking import ROUNDED, Marker, function, value

ANSWERS: dict[str, Marker] = {
    "0.1": special.basket_count,
    "0.2": value(22, {6: "That is the number of categories."}),
    "0.3": value("Breakfast", {"breakfast": "The shop spells it with a capital."}),
    "1.1": value(
        2 / 3, {1 / 2: "That is the support. Count only the baskets with carrots."}, ROUNDED
    ),
    "1.2": value(
        -0.1,
        {
            0.8: "That is the confidence. How common is coffee anyway?",
            0.6: "Take away the support of the consequent, not of the antecedent.",
            0.1: "Check the sign.",
        },
    ),
    "1.3": special.independent_pair,
    "2.1": special.triples,
    "2.2": value(4, {2: "Milk has two nodes, with tea under each.", 6: "That is all the tea."}),
    "2.3": function(cases.closed_sets),
    "3.1": value(
        0.75, {0.25: "That is the overlap. Take it from 1.", 0.8: "Ten were counted twice."}
    ),
    "3.2": value(
        0.99,
        {
            0: "Most bread is bought without it.",
            0.01: "Take that from 1.",
            1 - 10 / 1010: "Ten were counted twice.",
        },
    ),
    "3.3": function(cases.neighbours),
    "4.1": value((0.5, 1, 0.75), {(1, 0.5, 0.75): "Single and complete are the wrong way round."}),
    "4.2": special.shelf_height,
    "4.3": function(cases.cuts),
    "5.1": value(0.7, {2 / 3: "Count items. A mean of the two clusters ignores their sizes."}),
    "5.2": special.gamed_purity,
    "5.3": function(cases.clusterings, ROUNDED),
    "6.1": value(4.95, {6.6: "Off-theme picks are shared among 16.5 items, not 22."}, within=0.06),
    "6.2": function(cases.breaking_points),
    "6.3": special.two_shops,
    "7.1": value(1322, {727: "Both items must be bought: 0.55 comes in twice."}, within=25),
    "7.2": function(cases.perfect_trials, ROUNDED),
    "7.3": value(4, {2: "That would do for one item. A pair needs both."}),
    "8.1": value(1990, {995: "Each pair makes two rules.", 10: "Count rules, not items."}, 15),
    "8.2": value(13 / 9, {1: "That is the lift within each half."}, ROUNDED),
    "8.3": special.shortlist,
    "9.1": value(1 / 9, {0.04: "That is the overlap. Divide by the baskets with either."}, 0.002),
    "9.2": value(
        1.35, {3: "That is the count.", 1 / 2 + 1 / 5 + 1 / 11: "Divide by the size less one."}
    ),
    "9.3": function(cases.stabilities),
    "10.1": value(0.005, {0.1: "That is with 100 items."}, within=0.0002),
    "10.2": value(
        75, {95: "An aisle is walked once, however much is in it.", 60: "Add the way across."}
    ),
    "10.3": function(cases.suggestions, ROUNDED),
    "11.1": value(
        1 - 0.99**52,
        {0.52: "That is the expected number of alarms.", 0.593: "That is no alarm."},
        ROUNDED,
    ),
    "11.2": value(37, {42: "The oldest week has left the window."}),
    "11.3": function(cases.histories),
    "12.1": value((0.25, 0.5), {(0.5, 0.25): "Those are the wrong way round."}),
    "12.2": value(
        0.0902, {0.99: "That is the recall. How many honest days are flagged too?"}, 0.002
    ),
    "12.3": function(cases.common_words),
    "13.1": value(3, {4: "One basket's jam was refunded.", 2: "A refund stays in its own basket."}),
    "13.2": special.read_as([["jam", "tea"], ["jam"], ["oats", "tea"]]),
    "13.3": special.read_as([["Jam", "Tea"], ["Tea"]]),
    "14.1": value(8, {7.5: "A count is a whole number.", 7: "That is below the share."}),
    "14.2": value({"a"}, {frozenset("ab"): "That is closed in the first part."}),
    "14.3": function(cases.part_counts, ROUNDED),
    "15.1": value(
        180,
        {
            300: "That is all the takings. Chance explains some of those baskets.",
            30: "That is the number of extra baskets. What did they take?",
            120: "That is the part that chance explains.",
        },
    ),
    "15.2": value(26, {30: "East has more small baskets than large ones."}),
    "15.3": function(cases.households, ROUNDED),
}
