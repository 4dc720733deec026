<?xml version="1.0" encoding="utf-8"?>
<vector xmlns:android="http://schemas.android.com/apk/res/android"
    android:width="108dp"
    android:height="108dp"
    android:viewportWidth="108"
    android:viewportHeight="108">
    <path android:fillColor="#FFFFFF" android:pathData="M44.5,38.5a9.5,9.5 0,1 0,19,0a9.5,9.5 0,1 0,-19,0z" />
    <path android:fillColor="#FFFFFF" android:pathData="M59.2,49.2a9.5,9.5 0,1 0,19,0a9.5,9.5 0,1 0,-19,0z" />
    <path android:fillColor="#FFFFFF" android:pathData="M53.6,66.5a9.5,9.5 0,1 0,19,0a9.5,9.5 0,1 0,-19,0z" />
    <path android:fillColor="#FFFFFF" android:pathData="M35.4,66.5a9.5,9.5 0,1 0,19,0a9.5,9.5 0,1 0,-19,0z" />
    <path android:fillColor="#FFFFFF" android:pathData="M29.8,49.2a9.5,9.5 0,1 0,19,0a9.5,9.5 0,1 0,-19,0z" />
    <path android:fillColor="@color/brand" android:pathData="M43.5,54.0a10.5,10.5 0,1 0,21,0a10.5,10.5 0,1 0,-21,0z" />
    <path android:fillColor="#FFC857" android:pathData="M46.5,54.0a7.5,7.5 0,1 0,15,0a7.5,7.5 0,1 0,-15,0z" />
</vector>
