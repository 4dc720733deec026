<?xml version="1.0" encoding="utf-8"?>
<resources>
    <string name="app_name">HuAHua</string>
    <string name="tab_setup">Set-up</string>
    <string name="tab_console">Console</string>
    <string name="start">Start</string>
    <string name="stop">Stop</string>
    <string name="pause">Pause</string>
    <string name="resume">Resume</string>
    <string name="stop_task">Stop the task</string>
    <string name="quit">Turn off</string>
    <string name="no_such_page">This phone has no app for that.</string>
    <string name="console_saved">Saved.</string>
    <string name="console_not_saved">Not saved. Check the free space; the app saves 64 MB at most.</string>

    <string name="status_stopped">Stopped</string>
    <string name="status_starting">Starting…</string>
    <string name="status_adb">Waiting for adb</string>
    <string name="status_adb_how">Run this on a computer that is connected to the phone:</string>
    <string name="status_running">Running</string>
    <string name="status_retrying">Trying again…</string>
    <string name="status_failed">Not running</string>
    <string name="status_stranded">Your pairings and data are still with the previous mode, which is needed once more to hand them over.</string>
    <string name="status_new_state">These are not the pairings and data of the last run. Pair your computers again, or import a backup.</string>
    <string name="abandon">Start without them</string>
    <string name="abandon_warning">Your pairings, rules and memory stay in the previous mode’s folder, and this mode will not have them. Every computer must pair again.</string>
    <string name="failure_start">The daemon did not start.</string>
    <string name="failure_ended">The daemon ended.</string>
    <string name="failure_command">A command failed.</string>
    <string name="failure_storage">The app cannot save its settings. Free some space.</string>
    <string name="failure_root">Root was refused, or this phone has none. Allow HuAHua in your root manager, or pick another mode.</string>
    <string name="failure_shizuku_absent">Shizuku is not running. Start it in its own app.</string>
    <string name="failure_shizuku_refused">Shizuku refused. Allow HuAHua in Shizuku 11 or later.</string>
    <string name="failure_shizuku_user">Shizuku ran as root before. Start it as root again.</string>
    <string name="failure_adb">The adb command failed. Its output on the computer says why.</string>

    <string name="modes">Run as</string>
    <string name="mode_app">This app</string>
    <string name="mode_shizuku">Shizuku</string>
    <string name="mode_root">Root</string>
    <string name="mode_adb">adb</string>
    <string name="mode_app_why">Needs nothing else. The screen, shared files and the browser work, and commands have only this app’s rights.</string>
    <string name="mode_shizuku_why">Adds commands with adb’s rights, such as pm and settings. Shizuku must be running.</string>
    <string name="mode_root_why">Adds commands as root. One that you allow can do anything to this phone.</string>
    <string name="mode_adb_why">Like Shizuku, but you run one command on a computer after each restart of the phone.</string>
    <string name="doctor">Check this phone</string>
    <string name="copy">Copy</string>
    <string name="at_boot">Start when the phone starts</string>

    <string name="permissions">Permissions</string>
    <string name="grant">Allow</string>
    <string name="granted">On</string>
    <string name="grant_all">Allow all at once</string>
    <string name="need_accessibility">Accessibility</string>
    <string name="need_accessibility_why">Reads and touches the screen for the agents that you approve.</string>
    <string name="need_files">All files</string>
    <string name="need_files_why">Lets the file tools reach shared storage.</string>
    <string name="need_notifications">Notifications</string>
    <string name="need_notifications_why">Tells you when an agent is waiting.</string>
    <string name="need_overlay">Display over other apps</string>
    <string name="need_overlay_why">Shows prompts, the stop button and the browser.</string>
    <string name="need_battery">Unrestricted battery</string>
    <string name="need_battery_why">Keeps the phone reachable with its screen off.</string>
    <string name="restricted">Is the accessibility switch greyed out? Tap it once, then open App info and choose “Allow restricted settings” in its menu.</string>
    <string name="app_info">App info</string>
    <string name="screen_service_description">Lets the AI clients that you approve in HuAHua read and touch the screen. A floating button stops them at any time.</string>

    <string name="prompt_pairing">“%1$s” wants to pair</string>
    <string name="prompt_screen">“%1$s” wants to use the screen</string>
    <string name="prompt_token">“%1$s” wants a token</string>
    <string name="prompt_call">“%1$s” asks</string>
    <string name="prompt_code">Allow only if the computer shows the same code.</string>
    <string name="prompt_remembers">“Always” remembers:\n%1$s</string>
    <string name="prompt_expiry">Denied at %1$s unless you answer.</string>
    <string name="prompt_refused">That did not count. Tap with a finger, with no other window over this one.</string>
    <string name="allow">Allow</string>
    <string name="deny">Deny</string>
    <string name="allow_always">Always allow</string>
    <string name="deny_always">Always deny</string>
    <string name="drag">Drag to move</string>

    <string name="channel_status">Status</string>
    <string name="channel_prompt">Prompts</string>
    <string name="channel_network">Network changes</string>
    <string name="channel_agent">From an agent</string>
    <string name="network_changed">The phone’s address is now %1$s</string>
    <string name="network_changed_advice">Paired computers find it again. Clients with a token need the new address. Turn HuAHua off on a network that you do not trust.</string>
</resources>
