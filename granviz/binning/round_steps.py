"""Bins on steps of 1, 2 or 5, or on calendar units."""

from granviz.binning.problem import Problem, Solution


def round_steps(problem: Problem) -> Solution:
    tally = problem.tally
    points = problem.scale.ticks(float(tally.values[0]), float(tally.highs[-1]), problem.request.bins or 1)
    return Solution(points=points, shortfall="The next finer round step would make too many.")
