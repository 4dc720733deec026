<?xml version="1.0" encoding="utf-8"?>
<FrameLayout xmlns:android="http://schemas.android.com/apk/res/android"
    android:layout_width="match_parent"
    android:layout_height="wrap_content"
    android:paddingHorizontal="16dp"
    android:paddingVertical="32dp">
    <LinearLayout
        style="@style/Card"
        android:layout_gravity="center"
        android:layout_marginBottom="0dp"
        android:orientation="vertical">
        <ScrollView
            android:id="@+id/scroll"
            android:layout_width="match_parent"
            android:layout_height="wrap_content"
            android:layout_weight="1"
            android:fadeScrollbars="false"
            android:requiresFadingEdge="vertical"
            android:fadingEdgeLength="32dp"
            android:scrollbarStyle="insideInset">
            <LinearLayout style="@style/Column">
                <TextView android:id="@+id/title" style="@style/Text.Heading" />
                <TextView
                    android:id="@+id/summary"
                    style="@style/Text"
                    android:layout_marginTop="8dp"
                    android:textDirection="ltr" />
                <TextView
                    android:id="@+id/code"
                    style="@style/Text.Heading"
                    android:layout_marginTop="12dp"
                    android:fontFamily="monospace"
                    android:gravity="center"
                    android:textColor="@color/accent"
                    android:textSize="34sp" />
                <TextView
                    android:id="@+id/code_advice"
                    style="@style/Text.Note"
                    android:gravity="center"
                    android:text="@string/prompt_code" />
                <TextView
                    android:id="@+id/note"
                    style="@style/Text.Note"
                    android:layout_marginTop="8dp" />
                <TextView android:id="@+id/reason" style="@style/Text.Note" />
                <TextView
                    android:id="@+id/covers_task"
                    style="@style/Text.Note"
                    android:layout_marginTop="12dp" />
                <TextView
                    android:id="@+id/remembers"
                    style="@style/Text.Note"
                    android:layout_marginTop="12dp" />
                <TextView
                    android:id="@+id/detail"
                    style="@style/Text"
                    android:layout_marginTop="12dp"
                    android:background="@drawable/well"
                    android:fontFamily="monospace"
                    android:padding="10dp"
                    android:textDirection="ltr"
                    android:textSize="13sp" />
            </LinearLayout>
        </ScrollView>
        <TextView
            android:id="@+id/expiry"
            style="@style/Text.Note"
            android:layout_marginTop="8dp" />
        <TextView
            android:id="@+id/refused"
            style="@style/Text.Problem"
            android:text="@string/prompt_refused" />
        <LinearLayout style="@style/Row" android:layout_marginTop="12dp">
            <Button
                android:id="@+id/deny"
                style="@style/Plain.Outlined"
                android:layout_width="0dp"
                android:layout_weight="1"
                android:layout_marginEnd="12dp"
                android:text="@string/deny" />
            <app.huahua.owner.FingerButton
                android:id="@+id/allow"
                style="@style/Plain.Filled"
                android:layout_width="0dp"
                android:layout_weight="1"
                android:text="@string/allow" />
        </LinearLayout>
        <app.huahua.owner.FingerButton
            android:id="@+id/allow_task"
            style="@style/Plain.Outlined"
            android:layout_width="match_parent"
            android:layout_marginTop="8dp"
            android:text="@string/allow_task" />
        <LinearLayout android:id="@+id/always" style="@style/Row" android:layout_marginTop="4dp">
            <app.huahua.owner.FingerButton
                android:id="@+id/deny_always"
                style="@style/Plain"
                android:layout_width="0dp"
                android:layout_weight="1"
                android:layout_marginEnd="12dp"
                android:text="@string/deny_always" />
            <app.huahua.owner.FingerButton
                android:id="@+id/allow_always"
                style="@style/Plain"
                android:layout_width="0dp"
                android:layout_weight="1"
                android:text="@string/allow_always" />
        </LinearLayout>
    </LinearLayout>
</FrameLayout>
