"""A small GTK notes app that posts what it does to the URL in its first argument."""

import json
import sys
import urllib.request

import gi

gi.require_version("Gdk", "3.0")
gi.require_version("Gtk", "3.0")
from gi.repository import Gdk, Gtk


def report(path, body):
    """Tells the test's server what happened."""
    urllib.request.urlopen(sys.argv[1] + path, json.dumps(body).encode()).close()


class Notes(Gtk.Window):
    """A list of notes, a field that adds one, and a menu that deletes one."""

    def __init__(self):
        super().__init__(title="Practice notes", default_width=640, default_height=400)
        self.notes = Gtk.ListStore(str)
        for note in ["Call the dentist on +1 312 555 0175", "Old shopping list"]:
            self.notes.append([note])
        self.list = Gtk.TreeView(model=self.notes, headers_visible=False)
        self.list.append_column(Gtk.TreeViewColumn("", Gtk.CellRendererText(), text=0))
        self.entry = Gtk.Entry()
        self.status = Gtk.Label()

        delete = Gtk.MenuItem(label="Delete note")
        delete.connect("activate", self.delete)
        menu = Gtk.MenuItem(label="Edit", submenu=Gtk.Menu())
        menu.get_submenu().append(delete)
        bar = Gtk.MenuBar()
        bar.append(menu)
        add = Gtk.Button(label="Add")
        add.connect("clicked", self.add_note)
        label = Gtk.Label(label="New note", mnemonic_widget=self.entry)

        box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL, spacing=6)
        for widget in [bar, self.list, label, self.entry, add, self.status]:
            box.pack_start(widget, widget is self.list, True, 0)
        self.add(box)
        self.connect("destroy", Gtk.main_quit)

    def add_note(self, _button):
        self.notes.append([self.entry.get_text()])
        report("note", {"text": self.entry.get_text()})
        self.entry.set_text("")
        self.status.set_text("Note added")

    def delete(self, _item):
        _, row = self.list.get_selection().get_selected()
        if row is None:
            return
        dialog = Gtk.MessageDialog(
            transient_for=self,
            modal=True,
            buttons=Gtk.ButtonsType.OK_CANCEL,
            text="Delete this note permanently?",
        )
        if dialog.run() == Gtk.ResponseType.OK:
            report("delete", {"text": self.notes[row][0]})
            self.notes.remove(row)
            self.status.set_text("Note removed")
        dialog.destroy()


Gdk.set_program_class("Notes")
Notes().show_all()
Gtk.main()
