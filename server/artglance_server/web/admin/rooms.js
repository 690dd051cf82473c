// The catalogue's rooms, and a box that offers them.

import { call } from "./session.js";
import { suggesting } from "./widgets.js";

export const fetchRooms = async () => (await call("GET", "/rooms", { query: { all: true } })).rooms;

export const roomInput = (rooms, attributes) => suggesting(rooms.map(({ name }) => name), { name: "room", ...attributes });
