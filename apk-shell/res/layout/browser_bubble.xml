<?xml version="1.0" encoding="utf-8"?>
<!-- From Android 14 on, filtering touches withholds a view from the app's own accessibility service,
     which then cannot tell that this window is ours. So the root is exempt, and its content is not. -->
<FrameLayout xmlns:android="http://schemas.android.com/apk/res/android"
    xmlns:tools="http://schemas.android.com/tools"
    android:layout_width="match_parent" android:layout_height="match_parent"
    android:theme="@style/Theme" android:filterTouchesWhenObscured="true"
    android:accessibilityDataSensitive="no"
    tools:ignore="MergeRootFrame" tools:targetApi="34">

    <LinearLayout android:id="@+id/browser_panel"
        android:layout_width="match_parent" android:layout_height="match_parent"
        android:orientation="vertical" android:padding="1dp"
        android:accessibilityDataSensitive="yes">

        <TextView android:id="@+id/browser_state"
            android:layout_width="match_parent" android:layout_height="wrap_content"
            android:paddingHorizontal="16dp" android:paddingTop="12dp" android:maxLines="1"
            android:textColor="@color/text" android:textSize="16sp"
            android:textStyle="bold" />

        <TextView android:id="@+id/browser_site"
            android:layout_width="match_parent" android:layout_height="wrap_content"
            android:paddingHorizontal="16dp" android:paddingBottom="8dp"
            android:textColor="@color/muted" android:singleLine="true" android:ellipsize="start" />

        <HorizontalScrollView android:layout_width="match_parent" android:layout_height="48dp">
            <LinearLayout android:id="@+id/browser_tabs" android:orientation="horizontal"
                android:layout_width="wrap_content" android:layout_height="match_parent" />
        </HorizontalScrollView>

        <FrameLayout android:id="@+id/browser_stage"
            android:layout_width="match_parent" android:layout_height="0dp"
            android:layout_weight="1" android:background="@color/page">
            <View android:id="@+id/browser_shield"
                android:layout_width="match_parent" android:layout_height="match_parent"
                android:clickable="true" android:focusable="false"
                android:importantForAccessibility="no" />
        </FrameLayout>

        <LinearLayout android:paddingHorizontal="4dp"
            android:layout_width="match_parent" android:layout_height="64dp"
            android:gravity="center_vertical">
            <Button android:id="@+id/browser_back" style="@style/Plain"
                android:layout_width="wrap_content" android:layout_height="wrap_content"
                android:text="@string/browser_back" />
            <app.huahua.owner.FingerButton android:id="@+id/browser_pause"
                style="@style/Plain.Filled"
                android:layout_width="0dp" android:layout_height="wrap_content"
                android:layout_weight="1" />
            <Button android:id="@+id/browser_minimise" style="@style/Plain"
                android:layout_width="wrap_content" android:layout_height="wrap_content"
                android:text="@string/browser_minimise" />
        </LinearLayout>
    </LinearLayout>

    <TextView android:id="@+id/browser_face"
        android:layout_width="match_parent" android:layout_height="match_parent"
        android:drawableTop="@drawable/browser_globe" android:gravity="center_horizontal"
        android:paddingTop="8dp" android:textColor="@color/on_accent" android:textSize="12sp" />
</FrameLayout>
