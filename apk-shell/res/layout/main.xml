<?xml version="1.0" encoding="utf-8"?>
<LinearLayout xmlns:android="http://schemas.android.com/apk/res/android"
    style="@style/Column"
    android:layout_height="match_parent"
    android:fitsSystemWindows="true">
    <LinearLayout style="@style/Row" android:paddingStart="16dp" android:paddingEnd="4dp">
        <TextView
            style="@style/Text.Heading"
            android:layout_width="0dp"
            android:layout_weight="1"
            android:text="@string/app_name" />
        <Button
            android:id="@+id/tab_console"
            style="@style/Plain.Tab"
            android:text="@string/tab_console" />
        <Button
            android:id="@+id/tab_setup"
            style="@style/Plain.Tab"
            android:text="@string/tab_setup" />
    </LinearLayout>
    <FrameLayout
        android:id="@+id/console"
        android:layout_width="match_parent"
        android:layout_height="match_parent"
        android:visibility="gone" />
    <ScrollView
        android:id="@+id/setup"
        android:layout_width="match_parent"
        android:layout_height="match_parent">
        <!-- It takes the first focus, which would otherwise scroll down to the port's field. -->
        <LinearLayout
            style="@style/Column"
            android:focusableInTouchMode="true"
            android:paddingHorizontal="12dp">
            <LinearLayout style="@style/Card">
                <LinearLayout style="@style/Row">
                    <TextView
                        android:id="@+id/status"
                        style="@style/Text.Heading"
                        android:layout_width="0dp"
                        android:layout_weight="1" />
                    <Button
                        android:id="@+id/power"
                        style="@style/Plain.Filled"
                        android:text="@string/start" />
                </LinearLayout>
                <TextView
                    android:id="@+id/status_detail"
                    style="@style/Text.Note"
                    android:textIsSelectable="true" />
                <Button
                    android:id="@+id/abandon"
                    style="@style/Plain"
                    android:text="@string/abandon"
                    android:textColor="@color/danger" />
            </LinearLayout>
            <LinearLayout style="@style/Card">
                <TextView style="@style/Text.Heading" android:text="@string/permissions" />
                <LinearLayout android:id="@+id/requirements" style="@style/Column" />
                <Button
                    android:id="@+id/grant_all"
                    style="@style/Plain.Filled"
                    android:layout_width="match_parent"
                    android:layout_marginTop="12dp"
                    android:text="@string/grant_all" />
                <TextView android:id="@+id/grant_problem" style="@style/Text.Problem" />
                <LinearLayout
                    android:id="@+id/restricted"
                    style="@style/Row"
                    android:layout_marginTop="12dp">
                    <TextView
                        style="@style/Text.Note"
                        android:layout_width="0dp"
                        android:layout_weight="1"
                        android:layout_marginEnd="12dp"
                        android:text="@string/restricted" />
                    <Button
                        android:id="@+id/app_info"
                        style="@style/Plain"
                        android:text="@string/app_info" />
                </LinearLayout>
                <TextView
                    android:id="@+id/protections"
                    style="@style/Text.Note"
                    android:text="@string/protections" />
            </LinearLayout>
            <LinearLayout style="@style/Card">
                <TextView style="@style/Text.Heading" android:text="@string/modes" />
                <RadioGroup android:id="@+id/modes" style="@style/Column">
                    <RadioButton
                        android:id="@+id/mode_app"
                        style="@style/Mode"
                        android:text="@string/mode_app" />
                    <RadioButton
                        android:id="@+id/mode_shizuku"
                        style="@style/Mode"
                        android:text="@string/mode_shizuku" />
                    <RadioButton
                        android:id="@+id/mode_root"
                        style="@style/Mode"
                        android:text="@string/mode_root" />
                    <RadioButton
                        android:id="@+id/mode_adb"
                        style="@style/Mode"
                        android:text="@string/mode_adb" />
                </RadioGroup>
                <TextView android:id="@+id/mode_why" style="@style/Text.Note" />
                <Switch
                    android:id="@+id/at_boot"
                    style="@style/Text"
                    android:layout_height="48dp"
                    android:layout_marginTop="8dp"
                    android:text="@string/at_boot" />
                <Button
                    android:id="@+id/doctor"
                    style="@style/Plain.Outlined"
                    android:layout_width="match_parent"
                    android:layout_marginTop="8dp"
                    android:text="@string/doctor" />
            </LinearLayout>
            <LinearLayout style="@style/Card">
                <TextView style="@style/Text.Heading" android:text="@string/network" />
                <LinearLayout style="@style/Row" android:layout_marginTop="8dp">
                    <TextView
                        style="@style/Text"
                        android:layout_width="0dp"
                        android:layout_weight="1"
                        android:labelFor="@+id/port"
                        android:text="@string/port" />
                    <EditText
                        android:id="@+id/port"
                        style="@style/Text"
                        android:layout_width="88dp"
                        android:layout_height="48dp"
                        android:layout_marginEnd="12dp"
                        android:gravity="center"
                        android:importantForAutofill="no"
                        android:inputType="number" />
                    <Button
                        android:id="@+id/save_port"
                        style="@style/Plain.Outlined"
                        android:text="@string/save" />
                </LinearLayout>
                <TextView
                    android:id="@+id/port_problem"
                    style="@style/Text.Problem"
                    android:text="@string/port_problem" />
                <TextView style="@style/Text.Note" android:text="@string/port_why" />
                <Switch
                    android:id="@+id/loopback_only"
                    style="@style/Text"
                    android:layout_height="48dp"
                    android:layout_marginTop="8dp"
                    android:text="@string/loopback_only" />
                <TextView style="@style/Text.Note" android:text="@string/loopback_only_why" />
                <Button
                    android:id="@+id/reconnect"
                    style="@style/Plain.Outlined"
                    android:layout_width="match_parent"
                    android:layout_marginTop="12dp"
                    android:text="@string/reconnect" />
            </LinearLayout>
        </LinearLayout>
    </ScrollView>
</LinearLayout>
