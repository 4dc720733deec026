<?xml version="1.0" encoding="utf-8"?>
<LinearLayout xmlns:android="http://schemas.android.com/apk/res/android"
    style="@style/Row"
    android:layout_marginTop="12dp">
    <LinearLayout
        style="@style/Column"
        android:layout_width="0dp"
        android:layout_weight="1"
        android:layout_marginEnd="12dp">
        <TextView android:id="@+id/title" style="@style/Text" />
        <TextView android:id="@+id/why" style="@style/Text.Note" android:layout_marginTop="0dp" />
    </LinearLayout>
    <Button android:id="@+id/grant" style="@style/Plain.Outlined" android:text="@string/grant" />
    <TextView
        android:id="@+id/granted"
        style="@style/Text"
        android:layout_width="88dp"
        android:gravity="center"
        android:text="@string/granted"
        android:textColor="@color/accent" />
</LinearLayout>
