<?xml version="1.0" encoding="utf-8"?>
<resources>
    <color name="page">#0E1514</color>
    <color name="card">#18211F</color>
    <color name="line">#32403D</color>
    <color name="text">#E6EEEC</color>
    <color name="muted">#9FB0AB</color>
    <color name="accent">#52D1BB</color>
    <color name="on_accent">#05251F</color>
    <color name="danger">#FFB4AB</color>
    <bool name="is_light">false</bool>
    <style name="Base" parent="android:Theme.Material.NoActionBar" />
</resources>
