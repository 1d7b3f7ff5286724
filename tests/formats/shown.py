"""What a workspace shows and exports. `home-1.zip` holds workspaces of format 1, with this as their release gave it."""

from granviz.service import exports
from granviz.study.summary import Summary


def shown(session):
    summaries = {name: Summary(session, name) for name in session.inputs}
    return {
        "kinds": session.table.kinds,
        "target": [session.state.target.column, session.state.target.mode, session.state.target.event],
        "total": session.table.total,
        "bins": {name: found.table.round(9).to_csv() for name, found in summaries.items()},
        "scores": {name: found.iv and round(found.iv, 9) for name, found in summaries.items()},
        "coded": {
            output: b"".join(exports.binned_csv(session, output)).decode("utf-8-sig")
            for output in ("label", "target" if session.outcome.is_number else "woe")
        },
    }
