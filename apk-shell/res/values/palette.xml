<?xml version="1.0" encoding="utf-8"?>
<resources>
    <color name="page">#F3F6F5</color>
    <color name="card">#FFFFFF</color>
    <color name="line">#D5DEDB</color>
    <color name="text">#15201D</color>
    <color name="muted">#55645F</color>
    <color name="accent">#0A7264</color>
    <color name="on_accent">#FFFFFF</color>
    <color name="danger">#B3261E</color>
    <color name="brand">#0B7A6B</color>
    <bool name="is_light">true</bool>
    <style name="Base" parent="android:Theme.Material.Light.NoActionBar" />
</resources>
