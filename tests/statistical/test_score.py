"""The score and its moves, against a sum over every seating."""

import numpy as np
import pytest
from bugs import figure_with_bug
from groups import CHAIN_LIMIT, FEATURES, PRIOR, canonical, chain_distance, grouping_of
from reference.groups import group_score, grouping_score, partitions


def themed_bags(themes, seed, size=5):
    """Each theme has eight features of its own, and two that all share."""
    random = np.random.default_rng(seed)
    return [
        sorted(
            random.choice([0, 1, *range(FEATURES - 8 * theme - 8, FEATURES - 8 * theme)], size, replace=False)
        )
        for theme in themes
    ]


def is_just_under(score, exact, bags):
    """The score puts the mean number of tables into a convex term, so by Jensen's inequality it is low.

    The limits are requirements. That shortfall may change a group's odds by a factor of 1.35 (0.3 in logs),
    and Debye's series may raise them by 2%. In one bag no feature repeats, so neither applies.
    """
    if bags == 1:
        return score == pytest.approx(exact)
    return exact - 0.3 < score < exact + 0.02


@pytest.mark.parametrize("bags", [1, 2, 5, 15, 40])
def test_the_score_is_just_under_the_exact_one(bags):
    members = themed_bags(np.arange(bags) % 2, seed=bags)
    assert is_just_under(grouping_of(members, [0] * bags).score(), group_score(members, *PRIOR), bags)


@pytest.mark.parametrize("bags", [1, 2, 5, 15, 40])
def test_those_limits_catch_a_score_that_misses_one_feature_of_one_bag(bags):
    members = themed_bags(np.arange(bags) % 2, seed=bags)
    score = grouping_of([members[0][1:], *members[1:]], [0] * bags).score()
    assert not is_just_under(score, group_score(members, *PRIOR), bags)


def test_sums_score_as_the_bags_that_they_stand_for():
    bags = themed_bags([0, 1] * 10, seed=0)
    summed = grouping_of(bags[:6], [0, 1] * 4, [bags[6::2], bags[7::2]])
    assert summed.score() == pytest.approx(grouping_of(bags, [0, 1] * 10).score())


@pytest.mark.thorough
def test_passes_visit_partitions_nearly_as_often_as_the_posterior_does():
    """The limit bounds the share of visits that go to the wrong partitions.

    Independent exact draws would misplace up to sqrt(52 partitions / (2 pi * 20,000 draws)) = 0.02 on
    average. The other 0.01 allows for `next_weight`, which is within 1%. The next test plants a bug.
    """
    assert chain_distance() < CHAIN_LIMIT


@pytest.mark.thorough
def test_a_planted_bug_is_caught(tmp_path):
    bug = (
        "mixture.pyx",
        "self.counts[cell] - inside if",
        "self.counts[cell] if",
    )
    check = "import groups; print(groups.chain_distance())"
    assert figure_with_bug(tmp_path, "mixture", *bug, check) > CHAIN_LIMIT


def after(move, themes, groups, seed):
    """The move alone: the pass before it offers no bag a choice."""
    bags = themed_bags(themes, seed)
    grouping = grouping_of(bags, groups, seed=seed)
    grouping.reassign(bags=np.zeros(0, int))
    move(grouping)
    return canonical(grouping.groups.tolist())


THEMES = [0] * 8 + [1] * 8


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("move", "wrong"),
    [
        (lambda grouping: grouping.reassign(), [1] + [0] * 7 + [1] * 7 + [0]),
        (lambda grouping: grouping.split(most=9), [0] * 16),
        (lambda grouping: grouping.give_birth(), [0] * 16),
        (lambda grouping: grouping.dissolve(), [0] * 6 + [2] * 4 + [1] * 6),
    ],
    ids=["reassign", "split", "birth", "dissolve"],
)
def test_each_move_mends_its_fault_and_leaves_a_right_grouping_alone(move, wrong, seed):
    assert after(move, THEMES, wrong, seed) == after(move, THEMES, THEMES, seed) == tuple(THEMES)


def test_halves_of_one_theme_merge_though_no_single_bag_would_move():
    bags = themed_bags([0] * 12, seed=0, size=9)
    grouping = grouping_of(bags[:2], [0, 1, 0, 1], [bags[2:7], bags[7:]])
    grouping.reassign(fixed_number=True)
    assert grouping.count == 2
    grouping.merge()
    assert grouping.count == 1


@pytest.mark.parametrize("seed", range(3))
def test_the_moves_reach_the_best_of_all_partitions(seed):
    bags = themed_bags([0, 0, 0, 1, 1, 2], seed)
    grouping = grouping_of(bags, [0] * 6, seed=seed)
    for _ in range(3):
        grouping.split(most=6)
        grouping.reassign()
        grouping.merge()
    best = max(partitions(6), key=lambda groups: grouping_score(bags, groups, *PRIOR))
    assert canonical(grouping.groups.tolist()) == best
