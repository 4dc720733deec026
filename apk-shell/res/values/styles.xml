<?xml version="1.0" encoding="utf-8"?>
<resources>
    <style name="Theme" parent="Base">
        <item name="android:colorAccent">@color/accent</item>
        <item name="android:windowBackground">@color/page</item>
        <item name="android:statusBarColor">@color/page</item>
        <item name="android:navigationBarColor">@color/page</item>
        <item name="android:windowLightStatusBar">@bool/is_light</item>
        <item name="android:windowLightNavigationBar">@bool/is_light</item>
    </style>

    <style name="Column" parent="">
        <item name="android:layout_width">match_parent</item>
        <item name="android:layout_height">wrap_content</item>
        <item name="android:orientation">vertical</item>
    </style>

    <style name="Row" parent="">
        <item name="android:layout_width">match_parent</item>
        <item name="android:layout_height">wrap_content</item>
        <item name="android:baselineAligned">false</item>
        <item name="android:gravity">center_vertical</item>
        <item name="android:orientation">horizontal</item>
    </style>

    <style name="Card" parent="Column">
        <item name="android:layout_marginBottom">12dp</item>
        <item name="android:background">@drawable/card</item>
        <item name="android:padding">16dp</item>
    </style>

    <!-- A hyphen of Android's own would change a path or a command. -->
    <style name="Text" parent="">
        <item name="android:breakStrategy">simple</item>
        <item name="android:hyphenationFrequency">none</item>
        <item name="android:layout_width">match_parent</item>
        <item name="android:layout_height">wrap_content</item>
        <item name="android:textColor">@color/text</item>
        <item name="android:textSize">16sp</item>
    </style>

    <style name="Text.Heading">
        <item name="android:textSize">18sp</item>
        <item name="android:textStyle">bold</item>
    </style>

    <style name="Text.Note">
        <item name="android:layout_marginTop">4dp</item>
        <item name="android:textColor">@color/muted</item>
        <item name="android:textSize">14sp</item>
    </style>

    <style name="Text.Problem">
        <item name="android:layout_marginTop">8dp</item>
        <item name="android:textColor">@color/danger</item>
        <item name="android:textSize">14sp</item>
        <item name="android:visibility">gone</item>
    </style>

    <style name="Plain" parent="android:Widget.Material.Button.Borderless">
        <item name="android:layout_width">wrap_content</item>
        <item name="android:layout_height">48dp</item>
        <item name="android:textAllCaps">false</item>
        <item name="android:textColor">@color/accent</item>
        <item name="android:textSize">15sp</item>
    </style>

    <style name="Plain.Outlined">
        <item name="android:background">@drawable/outlined</item>
        <item name="android:paddingHorizontal">16dp</item>
    </style>

    <style name="Plain.Filled">
        <item name="android:background">@drawable/filled</item>
        <item name="android:paddingHorizontal">16dp</item>
        <item name="android:textColor">@color/on_accent</item>
    </style>

    <style name="Plain.Tab">
        <item name="android:textColor">@color/tab</item>
    </style>

    <style name="Plain.Floating">
        <item name="android:layout_width">56dp</item>
        <item name="android:layout_height">52dp</item>
        <item name="android:paddingHorizontal">0dp</item>
        <item name="android:paddingBottom">0dp</item>
        <item name="android:paddingTop">5dp</item>
        <item name="android:minWidth">0dp</item>
        <item name="android:drawableTint">@color/text</item>
        <item name="android:textColor">@color/text</item>
        <item name="android:textSize">12sp</item>
    </style>

    <style name="Mode" parent="android:Widget.Material.CompoundButton.RadioButton">
        <item name="android:layout_width">match_parent</item>
        <item name="android:layout_height">44dp</item>
        <item name="android:saveEnabled">false</item>
        <item name="android:textColor">@color/text</item>
        <item name="android:textSize">16sp</item>
    </style>
</resources>
