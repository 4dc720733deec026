import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { offerUndo } from "../lib/feedback.js";
import {
  changedValues,
  confirmButton,
  dialog,
  field,
  input,
  select,
  textarea,
} from "../lib/forms.js";
import { formatNumber, strings } from "../lib/i18n.js";
import { actions, badge, button, card, facts, list, muted, row } from "../lib/ui.js";
import { undoEntry } from "../parts/undo.js";

/**
 * @typedef {{name: string, entityType?: string, folder?: string, observations?: string[]}} Entity
 * @typedef {{from: string, to: string, relationType: string}} Relation
 * @typedef {{entities: number, relations: number, folders: Record<string, number>}} Counts
 * @typedef {{entities: Entity[], next_offset: number | null, total: number, is_cut: boolean,
 *   counts: Counts}} Listing
 * @typedef {{entity: Entity | null, authors: string[], relations: Relation[]}} Opened
 * @typedef {{query: string, folder: string, offsets: number[], trail: string[]}} Place
 */

const t = strings({
  search: ["Search", "搜索"],
  folder: ["Folder", "分区"],
  allFolders: ["All folders", "全部分区"],
  entities: ["Entities", "实体"],
  relations: ["Relations", "关系"],
  observations: ["Observations", "观察"],
  none: [
    "Nothing here. Agents add to the memory as they work.",
    "这里没有内容。智能体工作时会添加记忆。",
  ],
  noMatch: ["No entity matches.", "没有匹配的实体。"],
  range: ["{from}–{to} of {total}", "第 {from}–{to} 个，共 {total} 个"],
  cut: [
    "Only the best {total} matches are listed. Add a word.",
    "只列出最匹配的 {total} 个，请再加一个关键词。",
  ],
  by: ["Written by {name}", "由 {name} 写入"],
  byYou: ["Written by you", "由你写入"],
  deleted: ["Deleted: {text}", "已删除：{text}"],
  nothing: ["None.", "无。"],
  absent: ["No entity has this name yet.", "还没有这个名字的实体。"],
  open: ["Open", "打开"],
  back: ["Back", "返回"],
  next: ["Next", "下一页"],
  previous: ["Previous", "上一页"],
  create: ["New entity", "新建实体"],
  edit: ["Edit", "编辑"],
  add: ["Add", "添加"],
  link: ["Add a relation", "添加关系"],
  note: ["Add an observation", "添加观察"],
  save: ["Save", "保存"],
  remove: ["Delete", "删除"],
  forget: ["Delete this entity?", "删除这个实体？"],
  forgetMeans: ["Its observations and relations go with it.", "它的观察和关系会一并删除。"],
  name: ["Name", "名称"],
  renaming: ["Relations follow a new name.", "改名后关系会跟着更新。"],
  type: ["Type", "类型"],
  text: ["Text", "内容"],
  to: ["To the entity", "指向实体"],
});

/** @type {import("../lib/view.js").Page} */
export default {
  title: ["Memory", "记忆库"],
  about: ["What agents remember between conversations.", "智能体跨对话记住的内容。"],
  icon: "M6 4a2 2 0 1 0 .01 0M18 7a2 2 0 1 0 .01 0M10 16a2 2 0 1 0 .01 0M8 6.5l8 2M6.5 8l3 8M16.5 10.5l-5 6",
  order: 75,
  render(view) {
    /** @type {Place} */
    const place = { query: "", folder: "", offsets: [], trail: [] };
    /** @returns {Promise<Listing | Opened>} */
    const load = () =>
      place.trail.length > 0
        ? api.get("/memory/entity", { name: place.trail[0] })
        : api.get("/memory", {
            query: place.query,
            folder: place.folder,
            offset: place.offsets[0],
          });
    /** @param {Partial<Place>} change */
    const go = (change) => {
      Object.assign(place, { offsets: [], trail: [] }, change);
      shown.refresh();
    };
    // The place is part of what is drawn, since two places can hold the same.
    const shown = view.live(
      ["memory"],
      async () => ({ found: await load(), place }),
      ({ found }) => ("counts" in found ? listing(found, place, go) : opened(found, place)),
    );
    const search = input({ type: "search", oninput: () => go({ query: search.value }) });
    return [card("", field(t("search"), search)), shown];
  },
};

/** @param {Listing} found @param {Place} place @param {(change: Partial<Place>) => void} go */
function listing({ entities, next_offset, total, is_cut, counts }, place, go) {
  const offset = place.offsets[0] ?? 0;
  // The chosen folder stays in the list when it is emptied, so that the filter shows.
  const sizes = place.folder ? { [place.folder]: total, ...counts.folders } : counts.folders;
  /** @type {[string, string][]} */
  const folders = Object.entries(sizes).map(([name, count]) => [name, `${name} (${count})`]);
  const folder = select([["", t("allFolders")], ...folders], place.folder, {
    onchange: () => go({ folder: folder.value }),
  });
  return card(
    `${t("entities")} · ${formatNumber(counts.entities)}`,
    field(t("folder"), folder),
    entities.length < total &&
      entities.length > 0 &&
      muted(t("range", { from: offset + 1, to: offset + entities.length, total })),
    is_cut && muted(t("cut", { total })),
    list(entities, t(counts.entities > 0 ? "noMatch" : "none"), (entity) =>
      row(
        {
          title: [entity.name, entity.entityType && badge(entity.entityType)],
          detail: entity.observations?.[0]?.slice(0, 200),
        },
        button(t("open"), () => place.trail.unshift(entity.name)),
      ),
    ),
    actions(
      button(t("create"), () =>
        describe({ name: "" }, async (values) => {
          await api.post("/memory/entity", values);
          place.trail.unshift(String(values.name));
        }),
      ),
      place.offsets.length > 0 && button(t("previous"), () => place.offsets.shift()),
      next_offset !== null && button(t("next"), () => place.offsets.unshift(next_offset)),
    ),
  );
}

/** @param {Opened} found @param {Place} place */
function opened({ entity, authors, relations }, { trail }) {
  const name = trail[0];
  const path = `/memory/entity?${new URLSearchParams({ name })}`;
  const back = button(t("back"), () => trail.shift());
  const links = relationsCard(name, relations, trail);
  if (!entity) return [card(name, h("p", {}, t("absent")), actions(back)), links];
  /** @param {Record<string, unknown>} change */
  const save = async (change) => {
    const edited = await api.patch(path, change);
    trail[0] = String(change.name ?? name);
    return edited;
  };
  const forget = async () => {
    await api.delete(path);
    trail.shift();
  };
  const labels = facts([
    [t("type"), entity.entityType ?? "–"],
    [t("folder"), entity.folder ?? "–"],
  ]);
  const edit = button(t("edit"), () => describe(entity, save));
  const remove = confirmButton(t("remove"), t("forget"), t("forgetMeans"), forget);
  return [
    card(name, labels, actions(back, edit, remove)),
    observationsCard(entity, authors, save),
    links,
  ];
}

/**
 * @param {Entity} entity @param {string[]} authors
 * @param {(change: {add?: string, remove?: string}) => Promise<{entry: number}>} save
 */
function observationsCard(entity, authors, save) {
  /** @param {string} title @param {string} [old] */
  const write = (title, old) => {
    const box = textarea(old, { required: true });
    const submit = () => save({ add: box.value, remove: old });
    dialog(title, field(t("text"), box), { label: t("save"), submit });
  };
  const all = (entity.observations ?? []).map((text, index) => ({ text, author: authors[index] }));
  return card(
    t("observations"),
    list(all, t("nothing"), ({ text, author }) =>
      row(
        {
          title: h("span", { class: "own" }, text),
          detail: author === "owner" ? t("byYou") : author && t("by", { name: author }),
        },
        button(t("edit"), () => write(t("edit"), text)),
        deleteButton(text, () => save({ remove: text })),
      ),
    ),
    actions(button(t("note"), () => write(t("note")))),
  );
}

/** @param {string} text What goes. @param {() => Promise<{entry: number}>} remove */
const deleteButton = (text, remove) =>
  button(
    t("remove"),
    async () => {
      const { entry } = await remove();
      offerUndo(t("deleted", { text }), () => undoEntry(entry));
    },
    "quiet",
  );

/** @param {string} name @param {Relation[]} relations @param {string[]} trail */
function relationsCard(name, relations, trail) {
  const link = () => {
    const [to, type] = [input({ required: true }), input({ placeholder: "RELATED_TO" })];
    const submit = () =>
      api.post("/memory/relation", { from: name, to: to.value, relationType: type.value });
    dialog(t("link"), [field(t("to"), to), field(t("type"), type)], { label: t("add"), submit });
  };
  return card(
    t("relations"),
    list(relations, t("nothing"), (relation) => {
      const [arrow, other] = relation.from === name ? ["→", relation.to] : ["←", relation.from];
      return row(
        {
          title: `${arrow} ${other}`,
          detail: relation.relationType,
          key: JSON.stringify(relation),
        },
        button(t("open"), () => trail.unshift(other)),
        deleteButton(`${arrow} ${other}`, () =>
          api.delete(`/memory/relation?${new URLSearchParams(relation)}`),
        ),
      );
    }),
    actions(button(t("link"), link)),
  );
}

/**
 * Asks for an entity's name, type and folder, and saves those that were changed.
 * @param {Entity} entity @param {(change: Record<string, unknown>) => unknown} save
 */
function describe(entity, save) {
  const name = input({ value: entity.name, required: true });
  const [type, folder] = [
    input({ value: entity.entityType ?? "" }),
    input({ value: entity.folder ?? "" }),
  ];
  const read = () => ({ name: name.value, entityType: type.value, folder: folder.value });
  const before = read();
  dialog(
    entity.name || t("create"),
    [
      field(t("name"), name, entity.name && t("renaming")),
      field(t("type"), type),
      field(t("folder"), folder),
    ],
    {
      label: t("save"),
      submit: () => save(changedValues(before, read())),
    },
  );
}
