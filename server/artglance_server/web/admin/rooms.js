// The catalogue's rooms, as they are offered and typed.

import { call } from "./session.js";
import { fold, suggesting } from "./widgets.js";

export const fetchRooms = async () => (await call("GET", "/rooms", { query: { all: true } })).rooms;

export const roomInput = (rooms, attributes) => suggesting(rooms.map(({ name }) => name), { name: "room", ...attributes });

/** "room 21" means the existing "Room 21". */
export const roomMeant = (typed, rooms) =>
  (rooms.find(({ name }) => name === typed.trim()) ?? rooms.find(({ name }) => fold(name) === fold(typed)))?.name ?? typed.trim();
