<?xml version="1.0" encoding="utf-8"?>
<resources>
    <string name="browser_watching">The agent has the browser</string>
    <string name="browser_yours">Paused: the browser is yours</string>
    <string name="browser_take_over">Take over</string>
    <string name="browser_hand_back">Hand back</string>
    <string name="browser_back">Back</string>
    <string name="browser_minimise">Minimise</string>
</resources>
