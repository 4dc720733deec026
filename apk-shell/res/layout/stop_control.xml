<?xml version="1.0" encoding="utf-8"?>
<LinearLayout xmlns:android="http://schemas.android.com/apk/res/android"
    style="@style/Column"
    android:layout_width="wrap_content"
    android:background="@drawable/card"
    android:paddingBottom="6dp">
    <ImageView
        android:layout_width="match_parent"
        android:layout_height="28dp"
        android:contentDescription="@string/drag"
        android:scaleType="center"
        android:src="@drawable/grip" />
    <Button
        android:id="@+id/pause"
        style="@style/Plain.Floating"
        android:drawableTop="@drawable/pause"
        android:text="@string/pause" />
    <app.huahua.owner.FingerButton
        android:id="@+id/resume"
        style="@style/Plain.Floating"
        android:drawableTop="@drawable/resume"
        android:text="@string/resume" />
    <Button
        android:id="@+id/stop"
        style="@style/Plain.Floating"
        android:drawableTint="@color/danger"
        android:drawableTop="@drawable/stop"
        android:text="@string/stop"
        android:textColor="@color/danger" />
</LinearLayout>
