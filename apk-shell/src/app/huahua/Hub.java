package app.huahua;

import android.accessibilityservice.AccessibilityService;
import android.app.Application;
import android.content.Context;
import android.content.Intent;
import app.huahua.bridge.Bridge;
import app.huahua.bridge.OwnerApi;
import app.huahua.browser.BrowserModule;
import app.huahua.common.Notices;
import app.huahua.common.Signal;
import app.huahua.device.AppsModule;
import app.huahua.device.DeviceModule;
import app.huahua.device.NetModule;
import app.huahua.device.ShellModule;
import app.huahua.launch.AdbJobs;
import app.huahua.launch.Layout;
import app.huahua.launch.Preferences;
import app.huahua.launch.Supervisor;
import app.huahua.owner.Prompts;
import app.huahua.owner.StopControl;
import app.huahua.packs.Packs;
import app.huahua.screen.Overlays;
import app.huahua.screen.ScreenModule;

/**
 * The app's parts, put together. The Android components of this package reach them through here;
 * the packages below know nothing of either.
 */
public class Hub extends Application {
    /** Made early, since a provider can be called before {@link #onCreate}. */
    final AdbJobs adb = new AdbJobs();

    /** Null while Android has not bound the service. */
    Signal<AccessibilityService> screenService;

    Bridge bridge;
    OwnerApi api;
    ScreenModule screen;
    Prompts prompts;
    StopControl stopControl;
    Preferences preferences;
    Supervisor supervisor;

    static Hub of(Context context) {
        return (Hub) context.getApplicationContext();
    }

    @Override
    public void onCreate() {
        super.onCreate();
        // The agent's browser has a process of its own, which gets none of this.
        if (getProcessName().contains(":")) {
            return;
        }
        screenService = new Signal<>(null);
        Overlays overlays = new Overlays(this, screenService);
        bridge = new Bridge();
        api = new OwnerApi(this, bridge);
        screen = new ScreenModule(screenService, overlays, bridge);
        bridge.add("owner", api);
        bridge.add("screen", screen);
        bridge.add("app", new AppsModule(this));
        bridge.add("device", new DeviceModule(this));
        bridge.add("browser", new BrowserModule(this, bridge));
        bridge.add("net", new NetModule());
        bridge.add("shell", new ShellModule());
        Packs.addTo(bridge, this);

        Intent fallback = new Intent(this, PromptActivity.class);
        prompts =
                new Prompts(this, api, overlays, screen.gestures, Notices.opening(this, fallback));
        stopControl = new StopControl(this, api, bridge, overlays, screen.gestures);
        preferences = new Preferences(this);
        supervisor = new Supervisor(this, layout(), preferences, bridge, adb);
    }

    Layout layout() {
        return Layout.of(this);
    }
}
