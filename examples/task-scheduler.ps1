# Run once in PowerShell to have Task Scheduler take a snapshot every morning, or as soon after as the machine is on.
# To see what changed: caduceus-report diff $HOME\hermes-archive
#
# --mask-from masks the values in .env wherever they stand. Without it a bare password in a skill is masked only
# while some line gives it away as one, and Hermes can prune that line while the password stays in the skill.

$hermes = if ($env:HERMES_HOME) { $env:HERMES_HOME } else { "$env:LOCALAPPDATA\hermes" }
$arguments = "snapshot --home `"$hermes`" --archive `"$HOME\hermes-archive`" --mask-from `"$hermes\.env`""

Register-ScheduledTask -TaskName "caduceus-report" `
    -Action (New-ScheduledTaskAction -Execute (Get-Command caduceus-report).Source -Argument $arguments) `
    -Trigger (New-ScheduledTaskTrigger -Daily -At 06:17) `
    -Settings (New-ScheduledTaskSettingsSet -StartWhenAvailable -AllowStartIfOnBatteries)
