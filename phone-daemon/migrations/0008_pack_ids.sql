-- `apps`, `notifications` and `clipboard` are built in now. A custom pack of such an id becomes
-- `ID.custom` wherever it is named, so that no grant of it turns into one of the built-in pack.

UPDATE clients SET packs = (
    SELECT group_concat(value || iif(lower(value) IN ('apps', 'notifications', 'clipboard'), '.custom', ''))
    FROM json_each('["' || replace(clients.packs, ',', '","') || '"]')
);

UPDATE cards SET packs = (
    SELECT group_concat(value || iif(lower(value) IN ('apps', 'notifications', 'clipboard'), '.custom', ''))
    FROM json_each('["' || replace(cards.packs, ',', '","') || '"]')
);

UPDATE settings SET value = (
    SELECT json_group_array(json_set(
        pack.value,
        '$.id',
        (pack.value ->> 'id')
            || iif(lower(pack.value ->> 'id') IN ('apps', 'notifications', 'clipboard'), '.custom', '')
    ))
    FROM json_each(settings.value) AS pack
) WHERE key = 'custom_packs';

UPDATE settings SET value = (
    SELECT json_group_object(profile.key, json((
        SELECT json_group_array(
            id.value || iif(lower(id.value) IN ('apps', 'notifications', 'clipboard'), '.custom', '')
        )
        FROM json_each(profile.value) AS id
    )))
    FROM json_each(settings.value) AS profile
) WHERE key = 'profiles';
