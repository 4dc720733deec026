<manifest xmlns:android="http://schemas.android.com/apk/res/android"
    package="com.example.sample" android:versionCode="12" android:versionName="1.2 测试版">
    <uses-permission android:name="android.permission.CAMERA" />
    <application android:hasCode="false" />
</manifest>
