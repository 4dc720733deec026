package app.huahua.device;

import android.content.Intent;
import android.content.pm.PackageManager;
import android.content.pm.ResolveInfo;
import android.content.res.XmlResourceParser;
import android.net.Uri;
import android.nfc.cardemulation.CardEmulation;
import android.nfc.cardemulation.HostApduService;
import android.nfc.cardemulation.OffHostApduService;
import android.service.autofill.AutofillService;
import android.util.Log;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.xmlpull.v1.XmlPullParser;
import org.xmlpull.v1.XmlPullParserException;

/** Which apps tell Android that they pay or hold secrets, by the components in their manifests. */
final class Declarations {
    private static final String ANDROID = "http://schemas.android.com/apk/res/android";
    private static final String WALLET =
            "android.service.quickaccesswallet.QuickAccessWalletService";
    private static final String CREDENTIALS =
            "android.service.credentials.CredentialProviderService";

    private final Map<String, Set<String>> byPackage = new HashMap<>();
    private final PackageManager packages;

    Declarations(PackageManager packages) {
        this.packages = packages;
        addCards(HostApduService.SERVICE_INTERFACE, HostApduService.SERVICE_META_DATA);
        addCards(OffHostApduService.SERVICE_INTERFACE, OffHostApduService.SERVICE_META_DATA);
        addServices("payment", WALLET);
        addServices("autofill", AutofillService.SERVICE_INTERFACE);
        addServices("credentials", CREDENTIALS);
        addLinks("payment", "upi://pay");
        addLinks("otp", "otpauth://totp/account");
    }

    Set<String> of(String app) {
        return byPackage.getOrDefault(app, Set.of());
    }

    private void addServices(String kind, String action) {
        packages.queryIntentServices(new Intent(action), 0)
                .forEach(found -> add(found.serviceInfo.packageName, kind));
    }

    private void addLinks(String kind, String link) {
        packages.queryIntentActivities(new Intent(Intent.ACTION_VIEW, Uri.parse(link)), 0)
                .forEach(found -> add(found.activityInfo.packageName, kind));
    }

    /** Door keys and transit passes emulate cards too, under another category. */
    private void addCards(String action, String metaData) {
        for (ResolveInfo found :
                packages.queryIntentServices(new Intent(action), PackageManager.GET_META_DATA)) {
            try (XmlResourceParser xml = found.serviceInfo.loadXmlMetaData(packages, metaData)) {
                while (xml != null && xml.next() != XmlPullParser.END_DOCUMENT) {
                    if (xml.getEventType() == XmlPullParser.START_TAG
                            && CardEmulation.CATEGORY_PAYMENT.equals(
                                    xml.getAttributeValue(ANDROID, "category"))) {
                        add(found.serviceInfo.packageName, "payment");
                    }
                }
            } catch (IOException | XmlPullParserException error) {
                Log.w("HuAHua", "cannot read " + found.serviceInfo.name, error);
            }
        }
    }

    private void add(String app, String kind) {
        byPackage.computeIfAbsent(app, name -> new TreeSet<>()).add(kind);
    }
}
