import time

import numpy as np
import pandas as pd
import pytest

import granviz as gv
from granviz.rough.selection import Selection, rules_of, search_columns
from granviz.service.jobs import Job
from granviz.study.study import Study
from granviz.validation.cross import cross_validate

PATIENCE = 0.03


@pytest.mark.parametrize("work", [search_columns, rules_of, cross_validate])
def test_abandoned_work_on_a_wide_table_stops(work):
    frame = pd.DataFrame(np.random.default_rng(0).integers(2, size=(3000, 200))).add_prefix("c")
    study = Study(gv.Table(frame), target=gv.Target("c0", "classes", "1"))
    selection = Selection(study, tuple(study.inputs), ("c0",))
    assert selection.headline.gamma == 1  # so that the time runs out in the work itself
    started = time.thread_time()
    job = Job("wide", PATIENCE).perform(lambda _: work(study if work is cross_validate else selection))
    assert not job.done
    assert time.thread_time() - started < 2
