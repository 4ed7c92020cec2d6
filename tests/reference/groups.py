"""The exact score of a grouping, by summing over every number of tables. Imports no product code."""

import math
from collections import Counter, defaultdict
from fractions import Fraction
from functools import cache

DISCOUNT = Fraction(1, 2)


@cache
def stirling(customers, tables):
    """The weight of all ways to seat them at that many tables."""
    if not 0 < tables <= customers:
        return int(tables == customers == 0)
    joining = (customers - 1 - tables * DISCOUNT) * stirling(customers - 1, tables)
    return stirling(customers - 1, tables - 1) + joining


def group_score(bags, base, concentration, opening):
    """A bag is a list of features. Over the probability of the same features under the base."""
    counts = Counter(feature for bag in bags for feature in bag)
    by_tables = {0: Fraction(1)}
    for feature, customers in counts.items():
        following = defaultdict(Fraction)
        for tables in range(1, customers + 1):
            weight = stirling(customers, tables) * Fraction(base[feature]).limit_denominator(10**6) ** (
                tables - customers
            )
            for before, so_far in by_tables.items():
                following[before + tables] += so_far * weight
        by_tables = following
    total = sum(
        weight * math.prod(concentration + DISCOUNT * table for table in range(tables))
        for tables, weight in by_tables.items()
    ) / math.prod(concentration + customer for customer in range(counts.total()))
    return math.log(total.numerator) - math.log(total.denominator) + opening + math.lgamma(len(bags))


def partitions(count):
    """Each gives every item a group, numbered in order of appearance."""
    if not count:
        return [()]
    return [(*rest, group) for rest in partitions(count - 1) for group in range(max(rest, default=-1) + 2)]


def grouping_score(bags, groups, *prior):
    members = [[bag for bag, own in zip(bags, groups, strict=True) if own == group] for group in set(groups)]
    return sum(group_score(each, *prior) for each in members)
