"""Lists the rules about unattended work and what it costs."""

from caduceus_report.audit.findings.jobs import failing_jobs, stopped_jobs
from caduceus_report.audit.findings.spending import spending_spikes
from caduceus_report.audit.findings.tasks import troubled_tasks

__all__ = ["RULES", "failing_jobs", "stopped_jobs", "troubled_tasks"]

RULES = (troubled_tasks, failing_jobs, stopped_jobs, spending_spikes)
