"""An invented Hermes home, and the means to write one. Installed as `caduceus_report.examples`."""
