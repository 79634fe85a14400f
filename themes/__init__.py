"""Templates, styles and scripts. This folder is installed as `caduceus_report.themes`."""
