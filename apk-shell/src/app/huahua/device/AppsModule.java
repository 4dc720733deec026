package app.huahua.device;

import android.content.ActivityNotFoundException;
import android.content.Context;
import android.content.Intent;
import android.content.pm.ApplicationInfo;
import android.content.pm.PackageManager;
import android.content.pm.ResolveInfo;
import android.net.Uri;
import app.huahua.bridge.BridgeModule;
import app.huahua.bridge.Json;
import app.huahua.bridge.Message;
import app.huahua.bridge.Refusal;
import app.huahua.bridge.Reply;
import java.util.Map;
import java.util.TreeMap;
import org.json.JSONArray;
import org.json.JSONException;
import org.json.JSONObject;

/** The {@code app.*} methods. */
public final class AppsModule implements BridgeModule {
    private final Context context;

    public AppsModule(Context context) {
        this.context = context;
    }

    @Override
    public Reply answer(Message request) throws Refusal, JSONException {
        return switch (request.name()) {
            case "app.launch" -> launch(request.params().getString("package"));
            case "app.open_link" -> openLink(request.params().getString("url"));
            case "app.list" -> Reply.of(Json.of("apps", list()));
            default -> throw Refusal.unsupported(request);
        };
    }

    private Reply launch(String name) throws Refusal {
        Intent intent = context.getPackageManager().getLaunchIntentForPackage(name);
        return start(intent, "no app named " + name + " can be launched");
    }

    /**
     * Only what a web page could open too, and never a file or a provider with this app's rights.
     */
    private Reply openLink(String url) throws Refusal {
        Uri link = Uri.parse(url).normalizeScheme();
        boolean local = "file".equals(link.getScheme()) || "content".equals(link.getScheme());
        Intent intent = new Intent(Intent.ACTION_VIEW, link).addCategory(Intent.CATEGORY_BROWSABLE);
        return start(local ? null : intent, "no app opens the link " + url);
    }

    private Reply start(Intent intent, String absence) throws Refusal {
        try {
            if (intent != null) {
                context.startActivity(intent.addFlags(Intent.FLAG_ACTIVITY_NEW_TASK));
                return Reply.DONE;
            }
        } catch (ActivityNotFoundException | SecurityException closed) {
            throw new Refusal("not_found", absence);
        }
        throw new Refusal("not_found", absence);
    }

    private JSONArray list() {
        PackageManager packages = context.getPackageManager();
        Intent launchable = new Intent(Intent.ACTION_MAIN).addCategory(Intent.CATEGORY_LAUNCHER);
        Declarations declarations = new Declarations(packages);
        Map<String, JSONObject> apps = new TreeMap<>();
        for (ResolveInfo entry : packages.queryIntentActivities(launchable, 0)) {
            ApplicationInfo app = entry.activityInfo.applicationInfo;
            apps.computeIfAbsent(app.packageName, name -> Json.of(
                    "package", name,
                    "label", entry.loadLabel(packages).toString(),
                    "system", (app.flags & ApplicationInfo.FLAG_SYSTEM) != 0,
                    "declares", new JSONArray(declarations.of(name))));
        }
        return new JSONArray(apps.values());
    }
}
