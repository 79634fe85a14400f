# Run once in PowerShell to have Task Scheduler take a snapshot every morning, or as soon after as the machine is on.
# To see what is new: caduceus-report review --archive $HOME\hermes-archive

$hermes = if ($env:HERMES_HOME) { $env:HERMES_HOME } else { "$env:LOCALAPPDATA\hermes" }
$arguments = "snapshot --home `"$hermes`" --archive `"$HOME\hermes-archive`""

Register-ScheduledTask -TaskName "caduceus-report" `
    -Action (New-ScheduledTaskAction -Execute (Get-Command caduceus-report).Source -Argument $arguments) `
    -Trigger (New-ScheduledTaskTrigger -Daily -At 06:17) `
    -Settings (New-ScheduledTaskSettingsSet -StartWhenAvailable -AllowStartIfOnBatteries)
