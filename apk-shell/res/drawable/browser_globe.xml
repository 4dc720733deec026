<?xml version="1.0" encoding="utf-8"?>
<vector xmlns:android="http://schemas.android.com/apk/res/android"
    android:width="22dp" android:height="22dp"
    android:viewportWidth="24" android:viewportHeight="24">
    <path
        android:pathData="M12,3a9,9 0,1 0,0 18a9,9 0,1 0,0 -18M3,12h18M12,3c-5,5 -5,13 0,18c5,-5 5,-13 0,-18"
        android:strokeColor="@color/on_accent" android:strokeWidth="1.7" />
</vector>
