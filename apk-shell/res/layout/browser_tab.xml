<?xml version="1.0" encoding="utf-8"?>
<TextView xmlns:android="http://schemas.android.com/apk/res/android"
    android:layout_width="wrap_content" android:layout_height="48dp"
    android:minWidth="72dp" android:maxWidth="150dp" android:paddingHorizontal="16dp"
    android:gravity="center_vertical" android:maxLines="1" android:ellipsize="end"
    android:textColor="@color/text" />
