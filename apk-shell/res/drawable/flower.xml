<?xml version="1.0" encoding="utf-8"?>
<vector xmlns:android="http://schemas.android.com/apk/res/android"
    android:width="24dp"
    android:height="24dp"
    android:viewportWidth="24"
    android:viewportHeight="24">
    <path android:fillColor="#FFFFFF" android:pathData="M8.1,4.6a3.9,3.9 0,1 0,7.8,0a3.9,3.9 0,1 0,-7.8,0z" />
    <path android:fillColor="#FFFFFF" android:pathData="M15.1,9.7a3.9,3.9 0,1 0,7.8,0a3.9,3.9 0,1 0,-7.8,0z" />
    <path android:fillColor="#FFFFFF" android:pathData="M12.4,18.0a3.9,3.9 0,1 0,7.8,0a3.9,3.9 0,1 0,-7.8,0z" />
    <path android:fillColor="#FFFFFF" android:pathData="M3.8,18.0a3.9,3.9 0,1 0,7.8,0a3.9,3.9 0,1 0,-7.8,0z" />
    <path android:fillColor="#FFFFFF" android:pathData="M1.1,9.7a3.9,3.9 0,1 0,7.8,0a3.9,3.9 0,1 0,-7.8,0z" />
    <path android:fillColor="#FFFFFF" android:pathData="M9.6,12.0a2.4,2.4 0,1 0,4.8,0a2.4,2.4 0,1 0,-4.8,0z" />
</vector>
