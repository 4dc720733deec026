<?xml version="1.0" encoding="UTF-8"?>
<lint>
    <!-- The build takes the version from Cargo.toml. -->
    <issue id="MissingVersion" severity="ignore" />
    <!-- A policy of Google Play. Reaching all of shared storage is what the file tools are for. -->
    <issue id="ScopedStorage" severity="ignore" />
    <!-- Another policy of Google Play. The apps pack lists every app. -->
    <issue id="QueryAllPackagesPermission" severity="ignore" />
    <!-- It is an overlay, whose window has no background. -->
    <issue id="Overdraw">
        <ignore regexp="stop_control" />
    </issue>
    <!-- The card is as tall as its text, and the weight only lets it shrink to the screen. -->
    <issue id="InefficientWeight">
        <ignore regexp="prompt.xml" />
    </issue>
</lint>
