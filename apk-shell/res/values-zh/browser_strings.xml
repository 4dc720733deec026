<?xml version="1.0" encoding="utf-8"?>
<resources>
    <string name="browser_watching">智能体正在使用浏览器</string>
    <string name="browser_yours">已暂停，浏览器由你操作</string>
    <string name="browser_take_over">暂停并接管</string>
    <string name="browser_hand_back">交还</string>
    <string name="browser_back">后退</string>
    <string name="browser_minimise">收起</string>
</resources>
