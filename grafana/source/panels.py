"""What both dashboards are built from."""

from collections.abc import Mapping, Sequence

from grafana_foundation_sdk.builders import common, dashboard, prometheus, timeseries
from grafana_foundation_sdk.models.common import DataSourceRef, LegendDisplayMode, LegendPlacement
from grafana_foundation_sdk.models.dashboard import (
    DashboardCursorSync,
    DashboardLinkType,
    VariableOption,
    VariableRefresh,
)

from saidwhy.proxy.exchange import Outcome

LOSSES = "|".join(outcome for outcome in Outcome if outcome.lost)
ROUTE = 'route=~"$route"'
MODEL = f'{ROUTE}, model=~"$model"'
_SOURCE = DataSourceRef(type_val="prometheus", uid="${datasource}")
_QUEUE = "${review_url:raw}/audits?since=${__from:date:iso}&until=${__to:date:iso}"
_REVIEW_URL = "http://localhost:9464"


def board(name: str, since: str, rows: Mapping[str, Sequence[timeseries.Panel]]) -> dashboard.Dashboard:
    """A row's panels share its width equally."""
    built = (
        dashboard.Dashboard(f"saidwhy: {name}")
        .uid(f"saidwhy-{name}")
        .tags(["saidwhy"])
        .time(f"now-{since}", "now")
        .refresh("1m")
        .tooltip(DashboardCursorSync.CROSSHAIR)
        .with_variable(dashboard.DatasourceVariable("datasource").label("Data source").type("prometheus"))
        .with_variable(_choice("route", "saidwhy_requests_total"))
        .with_variable(_choice("model", f"saidwhy_findings_total{{{ROUTE}}}"))
        .with_variable(
            dashboard.TextBoxVariable("review_url")
            .label("Admin URL")
            .default_value(_REVIEW_URL)
            .current(VariableOption(text=_REVIEW_URL, value=_REVIEW_URL))
        )
        .link(_link("Review queue", f"{_QUEUE}&verdict=flagged"))
        .link(
            dashboard.DashboardLink("saidwhy")
            .type(DashboardLinkType.DASHBOARDS)
            .tags(["saidwhy"])
            .include_vars(True)
            .keep_time(True)
        )
    )
    for title, panels in rows.items():
        built.with_row(dashboard.Row(title))
        for panel in panels:
            built.with_panel(panel.span(24 // len(panels)).height(8))
    return built


def graph(title: str, description: str, unit: str, queries: Mapping[str, str]) -> timeseries.Panel:
    """`queries` maps each legend to its query."""
    legend = common.VizLegendOptions().show_legend(True).display_mode(LegendDisplayMode.LIST)
    panel = (
        timeseries.Panel()
        .title(title)
        .description(description)
        .datasource(_SOURCE)
        .unit(unit)
        .axis_soft_min(0)
        .no_value("Nothing measured")
        .legend(legend.placement(LegendPlacement.BOTTOM))
    )
    for number, (label, query) in enumerate(queries.items()):
        panel.with_target(
            prometheus.Dataquery().ref_id(chr(ord("A") + number)).expr(query).legend_format(label)
        )
    return panel


def queue(*labels: str, **fixed: str) -> list[dashboard.DashboardLink]:
    """A link from a series to the review queue, filtered by these of its labels and by `fixed`."""
    filters = {label: f"${{__field.labels.{label}:percentencode}}" for label in labels} | fixed
    return [
        _link("Review these audits", _QUEUE + "".join(f"&{key}={value}" for key, value in filters.items()))
    ]


def problems(path: str) -> list[dashboard.DashboardLink]:
    """A link to the review site's problems. In `path`, `{name}` stands for a label of the series."""
    labels = {name: f"${{__field.labels.{name}:percentencode}}" for name in ("route", "problem")}
    return [_link("See the problems", "${review_url:raw}/problems" + path.format_map(labels))]


def total(counter: str, matchers: str, by: str, window: str = "6h") -> str:
    """Audits are sparse, so they are counted over hours."""
    return f"sum by ({by}) (increase(saidwhy_{counter}_total{{{matchers}}}[{window}]))"


def _link(title: str, url: str) -> dashboard.DashboardLink:
    return dashboard.DashboardLink(title).type(DashboardLinkType.LINK).url(url).target_blank(True)


def _choice(label: str, series: str) -> dashboard.QueryVariable:
    return (
        dashboard.QueryVariable(label)
        .label(label.title())
        .datasource(_SOURCE)
        .query(f"label_values({series}, {label})")
        .refresh(VariableRefresh.ON_TIME_RANGE_CHANGED)
        .multi(True)
        .include_all(True)
        .all_value(".*")
        .current(VariableOption(text="All", value="$__all"))
    )
