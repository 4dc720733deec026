<?xml version="1.0" encoding="utf-8"?>
<resources>
    <string name="app_name">HuAHua</string>
    <string name="tab_setup">设置</string>
    <string name="tab_console">控制台</string>
    <string name="start">启动</string>
    <string name="stop">停止</string>
    <string name="pause">暂停</string>
    <string name="resume">继续</string>
    <string name="stop_task">停止任务</string>
    <string name="quit">关闭</string>
    <string name="no_such_page">这部手机上没有可以处理此操作的应用。</string>
    <string name="console_saved">已保存。</string>
    <string name="console_not_saved">未能保存。请检查剩余空间；应用最多可保存 64 MB。</string>

    <string name="status_stopped">已停止</string>
    <string name="status_starting">正在启动…</string>
    <string name="status_adb">正在等待 adb</string>
    <string name="status_adb_how">请在已连接手机的电脑上运行：</string>
    <string name="status_running">运行中</string>
    <string name="status_retrying">正在重试…</string>
    <string name="status_failed">未能运行</string>
    <string name="status_stranded">配对和数据仍保存在上一种运行方式中，需要再用它一次才能迁移过来。</string>
    <string name="status_new_state">当前的配对和数据与上次运行时不同。请重新配对电脑，或导入备份。</string>
    <string name="abandon">不迁移，直接启动</string>
    <string name="abandon_warning">配对、规则和记忆会留在上一种运行方式的文件夹中，当前方式将无法使用它们。所有电脑都需要重新配对。</string>
    <string name="failure_start">守护进程未能启动。</string>
    <string name="failure_ended">守护进程已退出。</string>
    <string name="failure_command">命令执行失败。</string>
    <string name="failure_storage">应用无法保存设置，请清理存储空间。</string>
    <string name="failure_root">Root 授权被拒绝，或这部手机没有 Root。请在 Root 管理器中允许 HuAHua，或换一种运行方式。</string>
    <string name="failure_shizuku_absent">Shizuku 未运行，请在 Shizuku 应用中启动它。</string>
    <string name="failure_shizuku_refused">Shizuku 拒绝了授权。请在 Shizuku（11 或更高版本）中允许 HuAHua。</string>
    <string name="failure_shizuku_user">Shizuku 之前以 Root 身份运行，请再次以 Root 身份启动它。</string>
    <string name="failure_adb">adb 命令执行失败，原因见电脑上的输出。</string>

    <string name="modes">运行方式</string>
    <string name="mode_app">本应用</string>
    <string name="mode_shizuku">Shizuku</string>
    <string name="mode_root">Root</string>
    <string name="mode_adb">adb</string>
    <string name="mode_app_why">无需其他条件。可使用屏幕、共享文件和浏览器，命令只具有本应用的权限。</string>
    <string name="mode_shizuku_why">可额外以 adb 权限执行命令，如 pm 和 settings。需要 Shizuku 正在运行。</string>
    <string name="mode_root_why">可额外以 Root 身份执行命令。你允许的命令可以对这部手机做任何事。</string>
    <string name="mode_adb_why">与 Shizuku 相同，但每次重启手机后需要在电脑上运行一条命令。</string>
    <string name="doctor">检测这部手机</string>
    <string name="copy">复制</string>
    <string name="at_boot">开机时自动启动</string>

    <string name="permissions">权限</string>
    <string name="grant">去开启</string>
    <string name="granted">已开启</string>
    <string name="grant_all">一键全部开启</string>
    <string name="need_accessibility">无障碍服务</string>
    <string name="need_accessibility_why">供你批准的智能体读取和操作屏幕。</string>
    <string name="need_files">所有文件访问</string>
    <string name="need_files_why">让文件工具访问共享存储。</string>
    <string name="need_notifications">通知</string>
    <string name="need_notifications_why">有智能体等待批准时提醒你。</string>
    <string name="need_overlay">悬浮窗</string>
    <string name="need_overlay_why">显示审批窗口、停止按钮和浏览器。</string>
    <string name="need_battery">不限制电池使用</string>
    <string name="need_battery_why">息屏后仍可连接到手机。</string>
    <string name="restricted">无障碍开关是灰色的？先点它一次，再打开“应用信息”，在菜单中选择“允许受限制的设置”。</string>
    <string name="app_info">应用信息</string>
    <string name="screen_service_description">让你在 HuAHua 中批准的 AI 客户端读取和操作屏幕。你可以随时用悬浮按钮停止它们。</string>

    <string name="prompt_pairing">“%1$s”请求配对</string>
    <string name="prompt_screen">“%1$s”请求使用屏幕</string>
    <string name="prompt_token">“%1$s”请求获取令牌</string>
    <string name="prompt_call">“%1$s”请求批准</string>
    <string name="prompt_code">仅当电脑上显示相同的配对码时才允许。</string>
    <string name="prompt_remembers">“始终”将记住：\n%1$s</string>
    <string name="prompt_expiry">若未作答，将于 %1$s 自动拒绝。</string>
    <string name="prompt_refused">这次点按无效。请用手指点按，并确保没有其他窗口遮挡。</string>
    <string name="allow">允许</string>
    <string name="deny">拒绝</string>
    <string name="allow_always">始终允许</string>
    <string name="deny_always">始终拒绝</string>
    <string name="drag">拖动以移动</string>

    <string name="channel_status">运行状态</string>
    <string name="channel_prompt">审批请求</string>
    <string name="channel_network">网络变化</string>
    <string name="channel_agent">来自智能体</string>
    <string name="network_changed">手机地址已变为 %1$s</string>
    <string name="network_changed_advice">已配对的电脑会自动找到它，使用令牌的客户端需要改用新地址。在不信任的网络中请关闭 HuAHua。</string>
</resources>
