package app.huahua.packs;

import android.content.ActivityNotFoundException;
import android.content.Context;
import android.content.Intent;
import android.content.pm.ApplicationInfo;
import android.content.pm.PackageInfo;
import android.content.pm.PackageManager;
import android.net.Uri;
import app.huahua.bridge.BridgeModule;
import app.huahua.bridge.Json;
import app.huahua.bridge.Message;
import app.huahua.bridge.Refusal;
import app.huahua.bridge.Reply;
import java.io.IOException;
import org.json.JSONArray;
import org.json.JSONException;
import org.json.JSONObject;

/** The {@code package.*} methods. */
final class PackageModule implements BridgeModule {
    private final Context context;

    PackageModule(Context context) {
        this.context = context;
    }

    @Override
    public Reply answer(Message request)
            throws Refusal, JSONException, IOException, InterruptedException {
        JSONObject params = request.params();
        return switch (request.name()) {
            case "package.list" -> Reply.of(Json.of("apps", list()));
            case "package.open" -> open(params.getString("package"), Json.text(params, "url"));
            case "package.install" -> new Installer(context)
                    .install(params.getString("package"), Json.texts(params.getJSONArray("paths")));
            case "package.uninstall" -> new Installer(context)
                    .uninstall(params.getString("package"));
            default -> throw Refusal.unsupported(request);
        };
    }

    private JSONArray list() {
        PackageManager packages = context.getPackageManager();
        JSONArray apps = new JSONArray();
        for (PackageInfo info : packages.getInstalledPackages(0)) {
            ApplicationInfo app = info.applicationInfo;
            if (app != null) {
                apps.put(Json.of(
                        "package", info.packageName,
                        "label", app.loadLabel(packages).toString(),
                        "version_name", info.versionName,
                        "version_code", info.getLongVersionCode(),
                        "system", (app.flags & ApplicationInfo.FLAG_SYSTEM) != 0,
                        "uid", app.uid));
            }
        }
        return apps;
    }

    /** The intent names the package, so a link can reach no other app. */
    private Reply open(String name, String url) throws Refusal {
        Intent intent = url.isEmpty()
                ? context.getPackageManager().getLaunchIntentForPackage(name)
                : new Intent(Intent.ACTION_VIEW, Uri.parse(url).normalizeScheme())
                        .addCategory(Intent.CATEGORY_BROWSABLE)
                        .setPackage(name);
        if (intent == null) {
            throw new Refusal("not_found", name + " has no launcher icon. Give one of its links.");
        }
        try {
            context.startActivity(intent.addFlags(Intent.FLAG_ACTIVITY_NEW_TASK));
        } catch (ActivityNotFoundException | SecurityException closed) {
            throw new Refusal(
                    "not_found", name + " has no browsable activity for that link. Check it.");
        }
        return Reply.DONE;
    }
}
